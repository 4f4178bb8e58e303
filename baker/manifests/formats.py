"""Every manifest format that baker reads. A new one is an entry in FORMATS."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from baker.formats.values import get
from baker.manifests import javascript, jvm, python
from baker.manifests.dependency import Dependency, Purpose, members_in, normalise, pairs
from baker.manifests.shared_files import SharedFiles

Reader = Callable[[SharedFiles, str], Iterable[Dependency]]

_GEM = r"""(?m)^[ \t]*gem[ (]+["']([\w.-]+)["']((?:, *["'][^"'\n]*["'])*)"""
_MODULE = r"(?m)^(?:require |tool |[ \t]+)([\w.-]+\.\w+/\S+)(?: (v\S+))?[ \t]*(// indirect)?"
_REFERENCE = r"""(?:Reference\s+Include|\bSdk)="([\w.-]+)[^"]*"(?:\s+Version="([^"$]*)")?"""


class Language(NamedTuple):
    name: str
    # The endings of its source files.
    sources: tuple[str, ...]
    # How much one manifest weighs. JavaScript projects split into many more than others.
    manifest_weight: float = 1


class Format(NamedTuple):
    language: Language
    # Names, or `*.ENDING`.
    names: tuple[str, ...]
    packages: Reader = lambda files, path: ()
    locks: tuple[str, ...] = ()
    # Patterns of the folders that the manifest builds along with its own.
    workspace: Callable[[SharedFiles, str], list[str]] = lambda files, path: []
    # What a member's manifest is called, if not the same.
    member_names: tuple[str, ...] = ()
    # It is given the packages that the manifest needs at run time.
    purpose: Callable[[SharedFiles, str, set[str]], Purpose] = lambda *_: Purpose.PRODUCT
    # Below another manifest of its language, it mostly belongs to that one's project.
    is_accessory: bool = False


def tables(runtime: str, development: str) -> Reader:
    def read(files: SharedFiles, path: str) -> Iterator[Dependency]:
        data = files.data(path)
        yield from pairs(get(data, ("workspace", runtime)))
        yield from pairs(get(data, (runtime,)))
        yield from pairs(get(data, (development,)), runtime=False)

    return read


def _gems(files: SharedFiles, path: str) -> Iterator[Dependency]:
    for gem, limits in re.findall(_GEM, files.text(path) or ""):
        yield Dependency(normalise(gem), re.sub("[\"']", " ", limits))


def _gemfile_purpose(files: SharedFiles, path: str, needed: set[str]) -> Purpose:
    if needed & {"rails", "railties", "sinatra", "hanami"}:
        return Purpose.PRODUCT
    return Purpose.PACKAGE if "\ngemspec" in f"\n{files.text(path)}" else Purpose.TOOLS


def _go_modules(files: SharedFiles, path: str) -> Iterator[Dependency]:
    """Each under its path without the major version."""
    for module, version, indirect in re.findall(_MODULE, files.text(path) or ""):
        if not indirect:
            yield Dependency(normalise(re.sub(r"/v\d+(?=/|$)", "", module)), version)


def _go_workspace(files: SharedFiles, path: str) -> list[str]:
    text = files.text(posixpath.join(posixpath.dirname(path), "go.work"))
    return re.findall(r"(?m)^(?:use)?[ \t]+(\./\S+)", text or "")


def _references(files: SharedFiles, path: str) -> Iterator[Dependency]:
    """A project's packages, and the SDK that it is built with."""
    for name, version in re.findall(_REFERENCE, files.text(path) or ""):
        yield Dependency(normalise(name), version)


def _all_below(files: SharedFiles, path: str) -> list[str]:
    return ["**"]


def _unclear(files: SharedFiles, path: str, needed: set[str]) -> Purpose:
    return Purpose.UNCLEAR


JAVASCRIPT = Language(
    "JavaScript",
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".astro"),
    0.5,
)
_PYTHON = Language("Python", (".py",))
_RUBY = Language("Ruby", (".rb",))
_GO = Language("Go", (".go",))
_JVM = Language("Java or Kotlin", (".java", ".kt", ".groovy"))
_DOTNET = Language(".NET", (".cs", ".fs", ".vb", ".razor"))
_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_PROJECTS = ("*.csproj", "*.fsproj", "*.vbproj")

FORMATS = (
    Format(
        JAVASCRIPT,
        ("package.json",),
        tables("dependencies", "devDependencies"),
        ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"),
        javascript.workspace,
        purpose=javascript.purpose,
    ),
    Format(
        _PYTHON,
        ("pyproject.toml",),
        python.in_pyproject,
        ("uv.lock", "poetry.lock", "pdm.lock"),
        python.workspace,
        purpose=python.purpose,
    ),
    Format(
        _PYTHON,
        ("requirements.txt",),
        python.in_requirements,
        purpose=python.purpose,
        is_accessory=True,
    ),
    Format(_PYTHON, ("Pipfile",), tables("packages", "dev-packages"), purpose=python.purpose),
    Format(_PYTHON, ("setup.py", "manage.py"), purpose=python.purpose, is_accessory=True),
    Format(
        Language("PHP", (".php",)),
        ("composer.json",),
        tables("require", "require-dev"),
        ("composer.lock",),
    ),
    Format(_RUBY, ("Gemfile",), _gems, ("Gemfile.lock",), purpose=_gemfile_purpose),
    Format(_RUBY, ("*.gemspec",)),
    Format(_GO, ("go.mod",), _go_modules, workspace=_go_workspace),
    Format(_GO, ("go.work",), workspace=_go_workspace, member_names=("go.mod",)),
    Format(
        Language("Rust", (".rs",)),
        ("Cargo.toml",),
        tables("dependencies", "dev-dependencies"),
        ("Cargo.lock",),
        lambda files, path: members_in(get(files.data(path), ("workspace",))),
    ),
    Format(_JVM, ("pom.xml",), jvm.in_pom, workspace=jvm.maven_modules),
    Format(_JVM, _GRADLE_BUILDS, jvm.in_gradle),
    Format(
        _JVM,
        ("settings.gradle", "settings.gradle.kts"),
        workspace=_all_below,
        member_names=_GRADLE_BUILDS,
    ),
    Format(_DOTNET, _PROJECTS, _references),
    Format(_DOTNET, ("*.sln", "*.slnx"), workspace=_all_below, member_names=_PROJECTS),
    # These have no recipe of their own. Knowing them keeps a side show from passing for the stack.
    Format(Language("Elixir", (".ex",)), ("mix.exs",), locks=("mix.lock",), workspace=_all_below),
    Format(Language("Swift", (".swift",)), ("Package.swift",)),
    Format(Language("Dart", (".dart",)), ("pubspec.yaml",)),
    Format(Language("Scala", (".scala",)), ("build.sbt",), workspace=_all_below),
    Format(Language("Clojure", (".clj", ".cljc", ".cljs")), ("deps.edn", "project.clj")),
    Format(Language("Haskell", (".hs",)), ("*.cabal", "stack.yaml"), workspace=_all_below),
    Format(Language("Zig", (".zig",)), ("build.zig",)),
    Format(Language("Lua", (".lua",)), ("*.rockspec",)),
    Format(
        Language("C or C++", (".c", ".cc", ".cpp", ".cxx"), 0.1),
        ("CMakeLists.txt", "meson.build", "configure.ac"),
        workspace=_all_below,
        purpose=_unclear,
    ),
)
_BY_NAME = {name: format_ for format_ in FORMATS for name in format_.names}
# Files that declare packages without marking a stack's folder, by their ending.
_OTHER_READERS: dict[tuple[str, ...], Reader] = {
    (".txt", ".in"): python.in_requirements,
    (".versions.toml",): jvm.in_gradle,
    (".props",): _references,
}


def format_of(path: str) -> Format | None:
    name = path.rpartition("/")[2]
    return _BY_NAME.get(name) or _BY_NAME.get(f"*.{name.rpartition('.')[2]}")


def own_packages(files: SharedFiles, path: str) -> Iterable[Dependency]:
    if format_ := format_of(path):
        return format_.packages(files, path)
    readers = (reader for endings, reader in _OTHER_READERS.items() if path.endswith(endings))
    return next(readers, tables("dependencies", "devDependencies"))(files, path)

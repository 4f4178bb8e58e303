"""Find the bodies of code in a repository, each with its folder, and weigh them."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from baker.errors import BakerError
from baker.manifests import places
from baker.manifests.dependency import Purpose
from baker.manifests.formats import FORMATS, JAVASCRIPT, Language, format_of, own_packages
from baker.manifests.shared_files import SharedFiles
from baker.manifests.workspaces import upwards
from baker.project.worktree import Worktree
from baker.report import Report

_LANGUAGES = {ending: each.language for each in FORMATS for ending in each.language.sources}
# Settings, bundles and generated code, which only look like source.
_NO_SOURCE = re.compile(
    r"\..*|.*\.(?:config|conf|min|d|pb|g|gen|generated|Designer)\.\w+|.*_pb2(?:_grpc)?\.py"
    r"|(?:setup|manage|conftest|noxfile|conf)\.py|(?i:gulpfile|gruntfile|dangerfile)\..*"
)
# A cross-platform app keeps a native shell in each of these.
_PLATFORMS = ("android", "ios", "macos", "windows", "linux")
# This many packages below a real one are its pieces, even with no workspace to say so.
_MANY_PIECES = 3
# Beside the heaviest body, another counts with this many source files and this share of them all.
_ENOUGH = {
    Purpose.PRODUCT: ((1, 0.01), (10, 0.0)),
    Purpose.PACKAGE: ((2, 0.05), (25, 0.01)),
    Purpose.UNCLEAR: ((3, 0.1), (50, 0.02)),
}
_ENOUGH_IN_SUPPORT = 1 / 3
_ENOUGH_WITHOUT_MANIFEST = 5

_Key = tuple[str, Language]


class Body(NamedTuple):
    """The code in one language that one manifest or workspace builds."""

    folder: str
    language: Language
    purpose: Purpose
    # Its own and its members'. Code that no manifest covers has none.
    manifests: int = 0
    sources: int = 0
    # The packages that it needs at run time.
    packages: int = 0

    @property
    def weight(self) -> tuple[float, ...]:
        size = self.sources or self.manifests * self.language.manifest_weight
        return size, not self.folder, self.purpose, self.packages


class _Manifests(NamedTuple):
    """What one folder's manifests for one language say."""

    purpose: Purpose
    packages: int
    workspace: list[str]
    has_lock: bool
    # Unlike a package.json that only sets the module type, or a manage.py by itself.
    stands_alone: bool


def survey(worktree: Worktree, report: Report) -> list[Body]:
    """The bodies that are stacks of the project, the heaviest first."""
    paths, sources = _sort_files(worktree.files())
    files = SharedFiles(worktree, report)
    found = {key: said for key in sorted(paths) if (said := _read(files, key, paths[key], report))}
    found = {key: said for key, said in found.items() if not _is_native_shell(key[0], found)}
    owners = _owners(found)
    counts: Counter[_Key] = Counter()
    loose: Counter[Language] = Counter()
    for (folder, language), count in sources.items():
        owner = next((owners[k] for k in _upwards(folder, language) if k in owners), None)
        # Helper scripts say nothing about the product above them.
        if not places.is_support(_outside_src(folder.removeprefix(owner[0] if owner else ""))):
            counts.update({owner: count} if owner else {})
            loose.update({} if owner else {language: count})
    groups = defaultdict(list)
    for key, owner in owners.items():
        groups[owner].append(key)
    bodies = [_body(owner, keys, found, counts[owner]) for owner, keys in groups.items()]
    bodies.sort(key=lambda body: body.weight, reverse=True)
    if counts or loose.total() >= _ENOUGH_WITHOUT_MANIFEST:
        return _by_sources(bodies, loose) or _by_manifests(bodies)
    return _by_manifests(bodies)


def _sort_files(paths: Iterable[str]) -> tuple[dict[_Key, list[str]], Counter[_Key]]:
    """The manifests and the number of source files, each by folder and language."""
    manifests = defaultdict(list)
    sources: Counter[_Key] = Counter()
    for path in paths:
        folder, _, name = path.rpartition("/")
        if format_ := format_of(name):
            manifests[folder, format_.language].append(path)
        elif language := _LANGUAGES.get(name[name.rfind(".") :]):
            is_bundle = name.endswith(".js") and places.is_served(folder)
            sources[folder, language] += not (is_bundle or _NO_SOURCE.fullmatch(name))
    for key in list(sources):
        if not sources[key] or places.is_foreign(key[0]) or places.is_sample(_outside_src(key[0])):
            del sources[key]
    return {key: found for key, found in manifests.items() if _may_be_part(key[0])}, sources


def _outside_src(folder: str) -> str:
    """Below `src`, a name such as com/example is a namespace."""
    return f"/{folder}/".partition("/src/")[0].strip("/")


def _may_be_part(folder: str) -> bool:
    is_aside = places.is_foreign(folder) or places.is_sample(folder) or places.is_in_tests(folder)
    return places.can_be_shown(folder) and not is_aside


def _read(files: SharedFiles, key: _Key, paths: list[str], report: Report) -> _Manifests | None:
    """A broken manifest at the root is an error. One further down is passed over."""
    purposes, needed, workspace = [], set(), []
    has_lock = declares_packages = False
    try:
        for path in filter(files.exists, paths):
            format_ = format_of(path)
            assert format_
            packages = list(own_packages(files, path))
            declares_packages |= bool(packages) and not format_.is_accessory
            needed |= {each.name for each in packages if each.runtime}
            purposes.append(format_.purpose(files, path, needed))
            workspace += format_.workspace(files, path)
            locks = (posixpath.join(key[0], lock) for lock in format_.locks)
            has_lock |= any(map(files.worktree.shares, locks))
    except BakerError as error:
        if not key[0]:
            raise
        error.remedy += " Until then baker takes its folder for no part."
        report.warn_of(error)
        return None
    if not purposes:
        return None
    stands_alone = has_lock or declares_packages or Purpose.PRODUCT in purposes
    return _Manifests(max(purposes), len(needed), workspace, has_lock, stands_alone)


def _is_native_shell(folder: str, found: dict[_Key, _Manifests]) -> bool:
    apps = [posixpath.dirname(f) for f in upwards(folder) if posixpath.basename(f) in _PLATFORMS]
    return any(
        home in apps and language.name in ("JavaScript", "Dart") and said.purpose >= Purpose.PACKAGE
        for (home, language), said in (found.items() if apps else ())
    )


def _upwards(folder: str, language: Language) -> list[_Key]:
    return [(above, language) for above in upwards(folder)]


def _owners(found: dict[_Key, _Manifests]) -> dict[_Key, _Key]:
    """For each manifest, the one from whose folder it is built."""
    parents = {key: next((k for k in _upwards(*key)[1:] if k in found), None) for key in found}
    pieces = Counter(parent for key, parent in parents.items() if not places.is_support(key[0]))
    owners: dict[_Key, _Key] = {}
    # A folder sorts before those below it.
    for key, parent in parents.items():
        owners[key] = key
        if parent:
            top = owners[parent]
            is_member = found[top].workspace and not found[key].has_lock
            is_piece = found[parent].purpose >= Purpose.PACKAGE and pieces[parent] >= _MANY_PIECES
            is_inside = found[parent].purpose > Purpose.TOOLS and not found[key].stands_alone
            owners[key] = top if is_member or is_piece or is_inside else key
    return owners


def _body(owner: _Key, keys: list[_Key], found: dict[_Key, _Manifests], sources: int) -> Body:
    own = [key for key in keys if key == owner or not places.is_support(key[0])]
    # A workspace that only wraps one package is that package, whose manager the lock file tells.
    is_wrapper = len(own) == 2 and found[owner].purpose is Purpose.TOOLS and found[owner].has_lock
    folder, language = own[1] if is_wrapper else owner
    listed = sum("*" not in pattern and pattern[:1] != "!" for pattern in found[owner].workspace)
    purpose = max(found[key].purpose for key in own)
    if len(own) > 2:
        purpose = max(purpose, Purpose.PACKAGE)
    packages = sum(found[key].packages for key in own)
    return Body(folder, language, purpose, max(len(own), listed + 1), sources, packages)


def _by_sources(bodies: list[Body], loose: Counter[Language]) -> list[Body]:
    bodies = sorted((b for b in bodies if b.sources), key=lambda body: body.weight, reverse=True)
    # Scripts for the browser that no manifest covers are mostly copies of libraries.
    if bodies:
        del loose[JAVASCRIPT]
    total = sum(body.sources for body in bodies) + loose.total()

    def is_enough(body: Body) -> bool:
        if places.is_support(body.folder):
            return body.purpose > Purpose.TOOLS and body.sources >= total * _ENOUGH_IN_SUPPORT
        if body.purpose is Purpose.TOOLS:
            return body.sources > total / 2
        limits = _ENOUGH[body.purpose]
        return any(body.sources >= count and body.sources >= total * part for count, part in limits)

    kept = [body for body in bodies if is_enough(body)]
    # A large documentation site is still not the main stack.
    kept.sort(key=lambda body: places.is_support(body.folder) or body.purpose is Purpose.TOOLS)
    for language, count in loose.most_common(1):
        if count >= _ENOUGH_WITHOUT_MANIFEST and all(count > body.sources for body in kept):
            return [Body("", language, Purpose.UNCLEAR, sources=count), *kept]
    return kept or bodies[:1]


def _by_manifests(bodies: list[Body]) -> list[Body]:
    own = [body for body in bodies if not places.is_support(body.folder)]
    taken = {body.folder for body in own if body.purpose >= Purpose.PACKAGE}
    kept = [
        body
        for body in own
        if body.purpose >= Purpose.PACKAGE
        or (body.purpose is Purpose.UNCLEAR and body.folder not in taken)
    ]
    return kept or [body for body in own if not body.folder][:1] or own[:1]

"""Maven's and Gradle's files. A package is known by its artifact's name, a plugin by its id."""

import re
from collections.abc import Iterator

from baker.manifests.dependency import Dependency, normalise
from baker.manifests.shared_files import SharedFiles

_ARTIFACT = r"<artifactId>\s*([\w.-]+)\s*</artifactId>(?:\s*<version>([^<]*)</version>)?"
_UNUSED = r"(?s)<(exclusions|profiles)>.*?(?:</\1>|\Z)"
_COORDINATES = r"""["'][\w.-]+:([\w.-]+)(?::([^"'\s]+))?["']"""
_PLUGIN = r"""\b(id|kotlin)[ (=]+["']([\w.-]+)["'][), ]*(?:version[ (=]+["']([^"']+)["'])?"""


def in_pom(files: SharedFiles, path: str) -> Iterator[Dependency]:
    text = re.sub(_UNUSED, "", files.text(path) or "")
    for name, version in re.findall(_ARTIFACT, text):
        if variable := re.fullmatch(r"\$\{([\w.-]+)\}", version):
            version = text.partition(f"<{variable[1]}>")[2].partition("<")[0]
        yield Dependency(normalise(name), version)


def maven_modules(files: SharedFiles, path: str) -> list[str]:
    return ["**"] if "<module>" in (files.text(path) or "") else []


def in_gradle(files: SharedFiles, path: str) -> Iterator[Dependency]:
    """A build script, or the version catalog that scripts refer to."""
    text = files.text(path) or ""
    for kind, name, version in re.findall(_PLUGIN, text):
        plugin = name if kind == "id" else f"org.jetbrains.kotlin.{name}"
        yield Dependency(normalise(plugin), version)
    for name, version in re.findall(_COORDINATES, text):
        yield Dependency(normalise(name), "" if "$" in version else version)

"""What a folder's name says about the code in it."""

import re

from baker.project.folders import THIRD_PARTY

# Somebody else's code, or code that a tool wrote.
_FOREIGN = THIRD_PARTY | {
    *("3rdparty", "third-party", "third_party", "thirdparty", "vendored", "_vendor", "deps"),
    *("extern", "external", "bower_components", "pods", "site-packages", "venv"),
    *("generated", "__generated__", "dist"),
}
_SERVED = {"static", "public", "wwwroot"}
_SAMPLE = (
    r"(?:.*[-_.])?(?:examples?|samples?|fixtures?|testdata|test-data)(?:__)?"
    r"|(?:example|sample|template)[-_].*|templates?|starters?|boilerplates?|scaffolds?|stubs"
    r"|tutorials?|cookbook|snippets|.*\{\{.*"
)
_TESTS = r"(?:__)?(?:tests?|specs?)(?:__)?|it|resources"
_SUPPORT = (
    r"docs?|documentation|website|docs?[-_]?site|.*[-_]docs|demos?|playgrounds?|sandbox"
    r"|(?:.*[-_])?(?:e2e|tests)|e2e[-_].*|cypress|playwright|bench(?:es|marks?)?|fuzz|storybook"
    r"|scripts?|tools?|tooling|hack|ci|eng|contrib|requirements|buildsrc|build-logic|xtask"
)


def can_be_shown(path: str) -> bool:
    """Whether it stays text between backticks, where an agent reads it."""
    return path.isprintable() and "`" not in path


def is_foreign(folder: str) -> bool:
    return any(name in _FOREIGN or name[:1] == "." for name in folder.lower().split("/"))


def is_served(folder: str) -> bool:
    """Plain JavaScript here is mostly bundled or copied. Typed code is still the project's own."""
    return not _SERVED.isdisjoint(folder.lower().split("/"))


def is_sample(folder: str) -> bool:
    return _has_step(_SAMPLE, folder)


def is_in_tests(folder: str) -> bool:
    return _has_step(_TESTS, folder)


def is_support(folder: str) -> bool:
    """Such a folder usually serves the product, but in a few repositories it is the product."""
    return _has_step(_SUPPORT, folder)


def is_product(folder: str) -> bool:
    return not any(test(folder) for test in (is_foreign, is_sample, is_in_tests, is_support))


def _has_step(pattern: str, folder: str) -> bool:
    # Most syncs ask only about the root, and so compile no pattern.
    return bool(folder) and any(map(re.compile(pattern).fullmatch, folder.lower().split("/")))

"""The words of a pull or merge request. What a person or an agent wrote stays text in it."""

import re
from textwrap import fill

from baker.api import printable
from baker.api.secrets import redact
from baker_oven.cli.forge import host_and_path
from baker_oven.client.api import Resource

# GitLab looks for these in code blocks too. Neither host reads on past a bracket.
CLOSING = re.compile(
    r"(\b(?:clos|fix|resolv|implement)[a-z]*[*_]*:?[*_]*\s*(?:issues?\s+)?)"
    r"([\w./-]*#\d+|[<\[]?https?://\S+|(?-i:[A-Z][A-Z0-9_]+|gh)-\d+|\[[^\]\n]*[#:][^\]\n]*\])",
    re.IGNORECASE,
)
_ISSUE = re.compile(r"https?://[\w.:-]+/[\w./-]+/(?:issues|work_items)/\d+")
# Three of these fit in one argument on Windows.
_PART_LENGTH = 8000
_TITLE_LENGTH, _WIDTH = 240, 100
_VERDICTS = {
    "unverified": "Not verified: the project has no `verify` command.",
    "": "The oven has not verified this branch.",
}


def title_of(ticket: Resource) -> str:
    """With the key first, no title reads as a flag or as `Draft:`."""
    return _inert(f"{ticket['key']}: {' '.join(ticket['title'].split())}")[:_TITLE_LENGTH]


def body_of(ticket: Resource, words: dict[str, str], remarks: list[str], host: str) -> str:
    lines = redact(words["summary"]).splitlines()
    summary = "\n".join(fill(line, _WIDTH, break_long_words=False) for line in lines)
    parts = ["## Summary", _quoted(summary) or "The agent left no summary.", "## Verification"]
    if ticket["verdict"] == "passed":
        parts.append(_quoted(words["verification"]) or "Verification passed.")
    else:
        parts.append(_VERDICTS.get(ticket["verdict"], _VERDICTS[""]))
    if remarks:
        parts += ["## Before you merge", _quoted("\n".join(fill(r, _WIDTH) for r in remarks))]
    if _ISSUE.fullmatch(source := ticket["source"]):
        is_here = host in ("", host_and_path(source)[0])
        parts.append(f"Closes {source}" if is_here else f"Imported from {source}")
    return "\n\n".join(parts) + "\n"


def _quoted(text: str) -> str:
    """As indented code, where a mention, an image or a GitLab quick action does nothing."""
    text = _inert(text).strip()
    if len(text) > _PART_LENGTH:
        # A test run's result is at its end.
        text = _inert(f"{text[: _PART_LENGTH // 2]}\n[…]\n{text[-_PART_LENGTH // 2 :]}")
    return "\n".join(f"    {line}".rstrip() for line in text.splitlines())


def _inert(text: str) -> str:
    text = printable("\n".join(redact(text).splitlines()))
    return CLOSING.sub(r"\1(\2)", text)

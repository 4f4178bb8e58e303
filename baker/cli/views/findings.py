"""Show doctor's findings: for a person, as JSON, or as GitHub's annotations."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from baker.cli.output import counted, print_json, printable, say
from baker.doctor.finding import Finding, Severity
from baker.places import folders_up_to_repository
from baker.redact import redact

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.INFO: "cyan"}
# More than this of one info code would bury the rest.
_INFOS_SHOWN = 5


def show_findings(findings: list[Finding], style: str, root: Path) -> None:
    if style == "json":
        print_json(as_json(findings))
        return
    findings = _redacted(findings)
    if style == "github":
        top = Path(folders_up_to_repository(str(root))[-1])
        base = root.relative_to(top) if os.path.exists(top / ".git") else Path()
        for finding in findings:
            print(_annotation(finding, (base / finding.path).as_posix()))
    else:
        _show_text(findings)
    counts = Counter(finding.severity for finding in findings)
    faults = [counted(counts[s], s) for s in (Severity.ERROR, Severity.WARNING) if counts[s]]
    verdict = (f"{', '.join(faults)}.", "bold") if faults else ("Healthy.", "bold green")
    say(verdict, f" {counts[Severity.INFO]} for information." if counts[Severity.INFO] else "")


def show_remaining(findings: list[Finding]) -> None:
    """Beside a plan, which mends none of them."""
    say((f"After this, `baker doctor` will report {counted(len(findings), 'finding')}:", "bold"))
    _show_text(_redacted(findings), every_code_is_cut=True)


def as_json(findings: list[Finding]) -> dict[str, Any]:
    return {"findings": [finding._asdict() for finding in _redacted(findings)]}


def _redacted(findings: list[Finding]) -> list[Finding]:
    """A message may quote what it found."""
    return [f._replace(message=redact(f.message), fix=redact(f.fix)) for f in findings]


def _show_text(findings: list[Finding], *, every_code_is_cut: bool = False) -> None:
    seen: Counter[str] = Counter()
    for code, severity, path, line, message, fix in findings:
        seen[code] += every_code_is_cut or severity is Severity.INFO
        if seen[code] <= _INFOS_SHOWN:
            place = (f"{path}:{line}: " if line else f"{path}: ").replace("\n", " ")
            say(place, (f"{severity}: ", _STYLES[severity]), f"{message}. ", (f"[{code}]", "dim"))
            if fix:
                say((f"  {fix}", "dim"))
    for code, count in seen.items():
        if count > _INFOS_SHOWN:
            say(f"{count - _INFOS_SHOWN} more [{code}]; --json lists them all.")


def _annotation(finding: Finding, path: str) -> str:
    level = "notice" if finding.severity is Severity.INFO else finding.severity
    file = _escape(path).replace(":", "%3A").replace(",", "%2C")
    place = f"file={file}" + (f",line={finding.line}" if finding.line else "")
    text = _escape(f"{finding.message}. {finding.fix}".strip())
    return f"::{level} {place},title={finding.code}::{text}"


def _escape(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

"""`[doctor]` in baker.toml: a team's own severities, and the paths that it wants no word of."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from baker.doctor.finding import Finding, Severity
from baker.doctor.rules import RULES
from baker.formats.table import Table

_OFF = "off"
_ANY_CODE = "*"


class Settings:
    def __init__(self, table: Table | None = None) -> None:
        self._severities: dict[str, str] = {}
        self._ignored: dict[str, tuple[str, ...]] = {}
        if not table:
            return
        for code in RULES.keys() & table.data.keys():
            raise table.error(code, f"'{code}' is out of place", "Put it under [doctor.severity].")
        table.allow_only("severity", "ignore")
        severities, ignored = table.table("severity"), table.table("ignore")
        severities.allow_only(*RULES)
        ignored.allow_only(_ANY_CODE, *RULES)
        for code in severities.data:
            self._severities[code] = severities.choice(code, (*Severity, _OFF), _OFF)
        self._ignored = {code: ignored.strings(code) for code in ignored.data}

    def apply(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            severity = self._severities.get(finding.code, finding.severity)
            if severity != _OFF and not self._ignores(finding):
                yield finding._replace(severity=Severity(severity))

    def _ignores(self, finding: Finding) -> bool:
        patterns = self._ignored.get(finding.code, ()) + self._ignored.get(_ANY_CODE, ())
        globs = (pattern.replace("\\", "/").removeprefix("./").strip("/") for pattern in patterns)
        return any(fnmatchcase(f"{finding.path}/", f"{glob}/*") for glob in globs)

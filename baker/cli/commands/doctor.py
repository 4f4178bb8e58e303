"""Check the set-up and the memory. It needs no network, and writes nothing without --fix."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli import options
from baker.project.root import require_root
from baker.project.worktree import Worktree


def add_arguments(parser: ArgumentParser) -> None:
    options.add_json(parser)
    parser.add_argument(
        "--format",
        choices=("text", "json", "github"),
        default="text",
        metavar="FORMAT",
        help="text, json, or github for annotations in a pull request",
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument(
        "--fix", action="store_true", help="mend index lines, missing frontmatter and the mirror"
    )
    options.add_yes(parser)
    options.add_dry_run(parser)
    options.add_diff(parser)


def run(arguments: Namespace) -> int:
    root = require_root(Path.cwd().resolve())
    style = "json" if arguments.json else arguments.format
    status = _fix(root, arguments, is_quiet=style == "json") if arguments.fix else 0
    # Git lists a large project while the checks are being imported.
    worktree = Worktree(root)
    from baker.cli.views.findings import show_findings
    from baker.doctor.examine import examine
    from baker.doctor.finding import Severity
    from baker.doctor.subject import Subject

    findings = examine(Subject(worktree))
    show_findings(findings, style, root)
    failing = (Severity.ERROR, Severity.WARNING) if arguments.strict else (Severity.ERROR,)
    return int(bool(status) or any(finding.severity in failing for finding in findings))


def _fix(root: Path, arguments: Namespace, *, is_quiet: bool) -> int:
    import sys
    from contextlib import redirect_stdout

    from baker.cli.applying import Mode, recover_first, run_plan
    from baker.doctor.examine import examine
    from baker.doctor.fix import plan_fixes
    from baker.doctor.subject import Subject

    mode = Mode.of("doctor --fix", arguments)
    mode = mode._replace(json=False, asks=mode.asks and not is_quiet)
    recover_first(root, mode)
    subject = Subject(Worktree(root))
    plan = plan_fixes(subject, examine(subject))
    with redirect_stdout(sys.stderr if is_quiet else sys.stdout):
        return run_plan(plan, mode) if plan.changes or plan.problems else 0

"""What planning has to tell the user, gathered as it goes."""

from collections.abc import Iterator
from contextlib import contextmanager

from baker.errors import BakerError


class Report:
    def __init__(self) -> None:
        # Something was left undone, and the command exits 1.
        self.problems: dict[str, BakerError] = {}
        # Shown on every run.
        self.warnings: list[str] = []
        # Shown beside a plan that changes something.
        self.notes: list[str] = []
        # Why the recipe's source gave no answer, where an older copy stood in.
        self.unreached: BakerError | None = None

    def problem(self, error: BakerError) -> None:
        self.problems.setdefault(str(error), error)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """One bad file must not stop the rest."""
        try:
            yield
        except BakerError as error:
            self.problem(error)

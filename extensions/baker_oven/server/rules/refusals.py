"""Why a request is refused. Each kind is an HTTP status."""

from baker_oven.states import Machine


class RefusedError(Exception):
    status = 400


class ForbiddenError(RefusedError):
    status = 403


class ConflictError(RefusedError):
    status = 409


class StaleError(ConflictError):
    """The write was made from a version that is no longer the newest."""


def require_transition(machine: Machine, what: str, old: str, new: str) -> None:
    if new not in machine[old]:
        choices = f"It can go to: {', '.join(machine[old])}." if machine[old] else "That is final."
        raise ConflictError(f"{what} cannot go from {old} to {new}. {choices}")

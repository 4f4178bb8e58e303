"""What the finders report."""

MARKER_OPENING = "[redacted "


class Secret:
    """Where a credential's value lies in a text. It holds no copy, so it is safe to print."""

    __slots__ = ("end", "label", "start")

    def __init__(self, label: str, start: int, end: int) -> None:
        self.label = label
        self.start = start
        self.end = end

    @property
    def marker(self) -> str:
        return f"{MARKER_OPENING}{self.label}]"

    def fingerprint(self, text: str) -> str:
        """Names this value in `text` without showing it, so that a person can overrule it."""
        from hashlib import sha256

        # A teammate's checkout may have other line ends.
        value = " ".join(text[self.start : self.end].split())
        return sha256(value.encode(errors="replace")).hexdigest()[:10]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Secret):
            return NotImplemented
        return (self.label, self.start, self.end) == (other.label, other.start, other.end)

    def __repr__(self) -> str:
        return f"Secret({self.label!r}, {self.start}, {self.end})"

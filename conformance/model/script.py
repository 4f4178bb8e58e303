"""The steps that a scripted model can take."""

import operator
import uuid
from dataclasses import astuple, dataclass, field


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict | str
    # The Responses API groups tools.
    namespace: str = ""


@dataclass(frozen=True)
class Usage:
    """Tokens, as the oven counts them. Each protocol words them in its vendor's way."""

    # Not read from the cache. A third of them are written to it.
    input_tokens: int = 0
    cached_tokens: int = 0
    # A quarter of them are reasoning.
    output_tokens: int = 0

    @property
    def tokens(self):
        return self.input_tokens + self.output_tokens

    @property
    def cache_writes(self):
        return self.input_tokens // 3

    @property
    def reasoning(self):
        return self.output_tokens // 4

    def __add__(self, other):
        return Usage(*map(operator.add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Reply:
    text: str
    call: ToolCall | None = None
    # In which a vendor reports the account's usage.
    headers: dict = field(default_factory=dict)
    usage: Usage = Usage(input_tokens=330, cached_tokens=870, output_tokens=44)


@dataclass(frozen=True)
class UsageLimit:
    """A 429. It answers every later request too, since clients retry."""

    body: dict
    headers: dict = field(default_factory=dict)


class Silence:
    """No answer, for as long as the client waits."""

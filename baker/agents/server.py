"""An MCP server, in no agent's syntax."""

import re
from collections.abc import Mapping
from typing import NamedTuple

VARIABLE = r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}"


class Server(NamedTuple):
    """Either a command with args and env, or a url with headers."""

    name: str
    command: str
    args: tuple[str, ...]
    env: Mapping[str, str]
    url: str
    headers: Mapping[str, str]

    def texts(self) -> list[str]:
        return [self.command, *self.args, *self.env.values(), self.url, *self.headers.values()]

    def variables(self) -> list[str]:
        return [name for text in self.texts() for name in re.findall(VARIABLE, text)]

"""Commands that come with a clone need a yes from the user, once per content."""

from collections.abc import Mapping

from baker.cli.output import is_terminal, say
from baker.errors import BakerError
from baker.sources.trust import Code, is_remembered, remember


def require_trust(
    source: str, commands: Mapping[str, str], heading: str, *, is_granted: bool
) -> None:
    """Show the commands, by title, that are new for `source`. Raise unless the user agrees."""
    codes = [Code(title, content) for title, content in commands.items()]
    if not (new := [code for code in codes if not is_remembered(source, code)]):
        return
    say(heading)
    for code in new:
        say(f"  {code.title}: ", (code.content, "bold"))
    if not is_granted and is_terminal():
        from baker.cli.prompts import ask_trust

        is_granted = ask_trust()
    if not is_granted:
        raise BakerError("they are not trusted", "Read them, then run this again with --trust.")
    remember(code._replace(source=source) for code in new)

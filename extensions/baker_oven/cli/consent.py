"""The commands in [oven] come with a clone, so they need a yes, once per content."""

from pathlib import Path

from baker.cli.output import is_terminal, say
from baker.errors import BakerError
from baker.scaffold.trust import is_remembered, remember
from baker_oven.conductor.settings import Settings


def require_trust(root: Path, settings: Settings, *, is_granted: bool) -> None:
    source = f"oven:{root}"
    if not (new := [code for code in settings.code() if not is_remembered(source, code)]):
        return
    say("The conductor would use these from baker.toml, outside any sandbox:")
    for code in new:
        say(f"  {code.title}: ", (code.content, "bold"))
    if not is_granted and is_terminal():
        from baker.cli.prompts import ask_trust

        is_granted = ask_trust()
    if not is_granted:
        raise BakerError("they are not trusted", "Read them, then run this again with --trust.")
    remember(source, new)

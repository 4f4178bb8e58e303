"""The commands in [oven] come with a clone, so they need a yes, once per content."""

from pathlib import Path

from baker.api.trust import require_trust
from baker_oven.conductor.place import place_of
from baker_oven.conductor.settings import Settings


def require_consent(root: Path, settings: Settings, *, is_granted: bool) -> None:
    heading = "The conductor would use these from baker.toml, outside any sandbox:"
    source = f"oven:{place_of(root).first_root}"
    require_trust(source, settings.needing_trust(), heading, is_granted=is_granted)

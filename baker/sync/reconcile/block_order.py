"""Keep the main part's block first."""

from contextlib import suppress

from baker.config.project import Config
from baker.errors import BakerError
from baker.formats import blocks
from baker.formats.text import Text, decode
from baker.places import INSTRUCTIONS
from baker.sync.setup import Setup
from baker.sync.units import Wanted


def follow_order_of_parts(setup: Setup, config: Config, wanted: Wanted) -> None:
    """When the list of parts has changed, their blocks trade places to match it."""
    if dict(setup.locks.committed.settings).get("parts") == dict(config.digests()).get("parts"):
        return
    # The reconciler has reported whatever is wrong with the file.
    with suppress(BakerError):
        original, bom = decode(setup.draft.read(INSTRUCTIONS) or b"")
        present = blocks.find_blocks(original, fenced=True)
        ids = (a.key[0] for a in wanted.units if a.path == INSTRUCTIONS and a.key)
        order = [present[key] for key in ids if key.startswith("recipe:") and key in present]
        places = sorted(order, key=lambda block: block.start)
        text = original
        for place, block in reversed(list(zip(places, order, strict=True))):
            text = blocks.replace_block(text, place, blocks.text_of(original, block))
        if places != order:
            setup.draft.write(INSTRUCTIONS, Text(text, bom).encode(), "reorder the parts")

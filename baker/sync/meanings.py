"""Whether two texts differ only in layout. Parsing is slow, so its results are cached."""

from baker.cache import cached
from baker.formats import blocks, layout
from baker.sync.units import Address, Kind, is_digest

_RESULTS_KEPT = 5000


def meanings_of(path: str, text: str) -> tuple[str, ...]:
    """Digests that a formatter leaves as they are. Empty for a file with no layout to speak of."""
    if is_digest(text) or not layout.has_layout(path):
        return ()
    inputs = [path.rpartition(".")[2].encode(), text.encode()]
    return tuple(cached("meanings", inputs, lambda: layout.meanings_of(path, text), _RESULTS_KEPT))


def is_reformatted(path: str, text: str, original: str) -> bool:
    """Whether `text` is `original`, or what a formatter could have made of it."""
    if text == original:
        return True
    # Nearly every edit changes the letters, which spares parsing both texts.
    if not layout.has_layout(path) or layout.letters_of(text) != layout.letters_of(original):
        return False
    return has_meaning(meanings_of(path, text), meanings_of(path, original))


def has_meaning(meanings: tuple[str, ...], originals: tuple[str, ...]) -> bool:
    return bool(meanings) and meanings[0] in originals


def is_same_unit(address: Address, text: str, original: str) -> bool:
    """As `is_reformatted`, for a unit's text. Entries are parsed values, with no layout left."""
    if text == original or address.kind not in (Kind.BLOCK, Kind.FILE):
        return text == original
    if address.kind is Kind.FILE:
        return is_reformatted(address.path, text, original)
    if not blocks.is_markdown(address.path):
        return False
    (begin, body, _), (old_begin, old_body, _) = map(blocks.split_markers, (text, original))
    return begin.split() == old_begin.split() and is_reformatted(address.path, body, old_body)

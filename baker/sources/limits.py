"""How large a source, or what is rendered from it, may be."""

from baker.errors import BakerError
from baker.formats.text import MEGABYTE

TOTAL_SIZE_LIMIT = 20 * MEGABYTE
FILE_COUNT_LIMIT = 2000


def refuse_if_large(size: int, count: int, label: str, what: str) -> None:
    if size > TOTAL_SIZE_LIMIT or count > FILE_COUNT_LIMIT:
        limits = f"{TOTAL_SIZE_LIMIT // MEGABYTE} MB or {FILE_COUNT_LIMIT} files"
        cause = f"the {what} is over the limit of {limits}"
        raise BakerError(cause, "Make it smaller.", path=label)

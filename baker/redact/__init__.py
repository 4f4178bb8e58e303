"""Find credentials in text and replace them with labelled markers.

A value is a secret because of its own prefix or because of the words in front of it, never because
it looks random: a commit hash and a hex key differ only by context. So a password that nothing
labels gets through.

Hooks import this at start-up. It loads only `re`, and keeps its patterns as strings until a keyword
shows they can match; `re` caches them from then on.
"""

from baker.redact.forms import find_in_forms
from baker.redact.kubernetes import find_secret_data
from baker.redact.named import find_named_values, find_names
from baker.redact.protocols import find_protocol_credentials
from baker.redact.secret import Secret
from baker.redact.shapes import find_shapes

__all__ = ["Secret", "find_secrets", "labels_by_fingerprint", "redact"]

_MAX_PASSES = 5


def find_secrets(text: str, overruled: tuple[str, ...] = ()) -> list[Secret]:
    """The secrets in `text`, in order and without overlap, except overruled fingerprints."""
    # U+0130 is the one character whose lower case is longer, which would shift every offset.
    lowered = text.replace("\u0130", "I").lower()
    names = find_names(text, lowered)
    found = [
        *find_shapes(text),
        *find_protocol_credentials(text, lowered),
        *find_named_values(text, names),
        *find_in_forms(text, lowered, has_names=bool(names)),
        *find_secret_data(text),
    ]
    # The sort is stable, so the most specific finder names a value that several report.
    found.sort(key=lambda secret: secret.start)
    merged: list[Secret] = []
    for secret in found:
        if merged and secret.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, secret.end)
        else:
            merged.append(secret)
    if overruled:
        return [secret for secret in merged if secret.fingerprint(text) not in overruled]
    return merged


def labels_by_fingerprint(texts: list[str], overruled: tuple[str, ...] = ()) -> dict[str, str]:
    return {
        secret.fingerprint(text): secret.label
        for text in texts
        for secret in find_secrets(text, overruled)
    }


def redact(text: str, overruled: tuple[str, ...] = ()) -> str:
    """Replace each secret with a marker. Shorten text afterwards: a cut can disguise a secret."""
    # A marker changes its neighbours' context, which can expose a secret glued to the first.
    for _ in range(_MAX_PASSES):
        if not (secrets := find_secrets(text, overruled)):
            break
        text = _replace(text, secrets)
    return text


def _replace(text: str, secrets: list[Secret]) -> str:
    pieces = []
    position = 0
    for secret in secrets:
        pieces += [text[position : secret.start], secret.marker]
        position = secret.end
    return "".join([*pieces, text[position:]])

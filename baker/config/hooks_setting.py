"""`hooks = "none"` in baker.toml, read without a parser: that would double a hook's cost."""

import os

from baker.places import CONFIG_FILE


def hooks_are_off(root: str) -> bool:
    path = os.path.join(root, CONFIG_FILE)
    if not os.path.isfile(path):
        return True
    with open(path, "rb") as config:
        lines = config.read(1 << 20).removeprefix(b"\xef\xbb\xbf").splitlines()
    for line in (line.translate(None, b" \t\"'") for line in lines):
        # Below the first [section], a key of that name is not the setting.
        if line.startswith((b"[", b"hooks=")):
            return line.startswith(b"hooks=none")
    return False

"""Name the small file that an account or a session has."""

_LARGE_PRIME = 2**64 - 59


def file_name(key: str) -> str:
    # A remainder tells a few keys apart, and spares a hook the import of `hashlib`.
    return f"{int.from_bytes(key.encode(errors='replace')) % _LARGE_PRIME:016x}.json"

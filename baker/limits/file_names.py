import zlib


def file_name(key: str) -> str:
    """A name for an account's or a session's small file. `hashlib` is too slow for a hook."""
    data = key.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}.json"

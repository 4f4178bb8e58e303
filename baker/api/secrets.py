"""Take credentials out of text before it is stored or shown."""

from baker.redact import redact

__all__ = ["redact"]

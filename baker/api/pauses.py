"""The record of which accounts are paused, which `baker run` and `baker resume` use too."""

from baker.limits.pauses import AT_LIMIT, lift, pause, pause_of

__all__ = ["AT_LIMIT", "lift", "pause", "pause_of"]

"""Show what an agent or a command prints as readable steps."""

from baker.continuity.steps import Printout

__all__ = ["Printout"]

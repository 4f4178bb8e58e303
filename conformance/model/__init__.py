"""A stand-in for the vendors' model APIs that plays a script and records requests."""

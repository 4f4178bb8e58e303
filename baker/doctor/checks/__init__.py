"""Each module has one `check(subject)`, which yields findings."""

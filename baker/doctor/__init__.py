"""Checks of a project's set-up and memory. Each yields findings and writes nothing."""

"""A project's folder: its root, safe paths in it, and what git knows of its files."""

"""Folders and files that are no part of a project's own work."""

THIRD_PARTY = {".venv", "node_modules", "vendor"}
JUNK = {".DS_Store", ".git", ".venv", "Thumbs.db", "__pycache__", "node_modules"}

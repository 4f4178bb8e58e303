"""Read Markdown, JSON, TOML and YAML, and edit them in place."""

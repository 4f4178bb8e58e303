"""baker.toml, config.toml and projects.toml. Each is parsed in one module."""

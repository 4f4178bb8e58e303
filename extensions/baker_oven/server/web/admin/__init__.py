"""The pages for people, workspaces, machines and measurements."""

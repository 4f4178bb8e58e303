"""What a project's manifests and lock files say, format by format."""

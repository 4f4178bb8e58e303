"""Take over a project that another tool generated, keeping the edits made since."""

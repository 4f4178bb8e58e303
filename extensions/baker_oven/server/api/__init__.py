"""JSON:API under /api/."""

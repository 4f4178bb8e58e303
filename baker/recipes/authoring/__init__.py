"""Start a recipe, and write one out as a Copier template."""

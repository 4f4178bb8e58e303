"""Recipes in git repositories: naming, fetching and migrating."""

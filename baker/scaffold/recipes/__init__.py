"""Recipes, and the facts that they read from a project."""

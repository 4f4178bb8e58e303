"""Recipes: finding and loading them, the facts that they read, and rendering them."""

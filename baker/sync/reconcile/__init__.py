"""Decide what becomes of each unit, and edit a draft of the project to match."""

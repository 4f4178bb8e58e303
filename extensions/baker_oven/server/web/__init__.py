"""The web pages. Each reads through `Actor.visible`, and writes through rules/."""

"""The global layer: the user's own rules, skills and hooks, published to every agent."""

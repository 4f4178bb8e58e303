"""Real agent clients, run in a baker project against a scripted model."""

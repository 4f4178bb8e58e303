"""The parts of files that scripts/generate.py writes."""

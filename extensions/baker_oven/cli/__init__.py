"""The commands that mount into baker. They import what the extra brings only when they run."""

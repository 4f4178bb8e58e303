"""What baker last wrote, which is the base of the next merge."""

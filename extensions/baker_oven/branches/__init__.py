"""What the oven does with git. It knows tickets only by their keys and branch names."""

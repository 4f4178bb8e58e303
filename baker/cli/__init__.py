"""The command line: all printing and prompting."""

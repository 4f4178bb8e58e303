"""Everything that runs Copier, always in a process of its own."""

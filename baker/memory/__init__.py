"""Notes, their index and links, and search. Nothing here writes: edits are returned."""

"""Plan `new`, `init`, `sync`, `eject` and `global sync`. Start reading at project.py."""

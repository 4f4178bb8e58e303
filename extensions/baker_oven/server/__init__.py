"""The control plane. It is the only part that imports Django, and is reached only over HTTP."""

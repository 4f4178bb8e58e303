"""Carry a task from one agent to the next: checkpoints and briefs.

What `checkpoint` imports runs after every turn of every agent. Those modules load little but `os`,
`re` and `json`; a test keeps it so.
"""

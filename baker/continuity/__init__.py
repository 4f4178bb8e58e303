"""Carry a task from one agent to the next: checkpoints and briefs.

What `checkpoint` imports runs after every turn of every agent. Those modules load only `os`, `re`,
`json` and `time`; a test keeps it so.
"""

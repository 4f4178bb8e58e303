read:
  - AGENTS.md

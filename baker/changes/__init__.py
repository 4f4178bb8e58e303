"""Draft, plan, journal, apply and undo. This is the only code that writes a user's files."""

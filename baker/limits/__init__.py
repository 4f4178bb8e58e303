"""Which accounts are at a usage limit, and how near the others are to theirs."""

"""Who may change what, and what follows. The API and the pages have no rules of their own."""

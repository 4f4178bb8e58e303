"""`baker run`: keep an agent in the terminal, and start the next when it reaches its limit."""

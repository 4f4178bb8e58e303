"""The optional code graph, which graphify builds."""

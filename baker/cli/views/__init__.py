"""Plans, findings and agents, as text and as JSON."""

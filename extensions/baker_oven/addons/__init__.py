"""What fills the four slots. Each is loaded from an entry point, and knows no other."""

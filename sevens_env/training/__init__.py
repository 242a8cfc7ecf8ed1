"""Training bots, and writing them as bot files."""

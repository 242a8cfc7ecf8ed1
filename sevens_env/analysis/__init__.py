"""Looking into games: hints, views, the exact solver and game records."""

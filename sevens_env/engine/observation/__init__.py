"""What a seat sees: the schema of its parts, writing them, and reading them back."""

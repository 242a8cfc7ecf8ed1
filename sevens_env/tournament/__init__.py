"""Duplicate tournaments, their statistics and their reports."""

"""Agents: what one is, the ones that ship, how to name them, and how they take their seats."""

"""Agents: what one is, the ones that ship, and how to name them."""

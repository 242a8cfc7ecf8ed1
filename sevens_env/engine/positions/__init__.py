"""Games that do not start from a random deal: given deals, positions and resampling."""

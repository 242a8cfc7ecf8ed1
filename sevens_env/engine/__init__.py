"""The rules of play, written once and run either by NumPy or fused by Numba."""

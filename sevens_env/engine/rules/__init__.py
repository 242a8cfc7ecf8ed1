"""The rules of play: the board, dealing, legal moves, the step and scoring."""

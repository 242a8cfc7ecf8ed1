"""The card table at which a person plays the bots, in a browser or in a terminal."""

"""The engine as Gymnasium, Stable-Baselines3 and PettingZoo environments."""

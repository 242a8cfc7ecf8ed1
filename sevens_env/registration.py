"""The environments' ids, registered by name so that nothing heavy is imported for it."""

import gymnasium

from sevens_env.presets import PRESETS


def register() -> None:
    """Add an id for each game to Gymnasium's registry."""
    for game, preset in PRESETS.items():
        gymnasium.register(
            preset.env_id,
            entry_point="sevens_env.envs.single:SevensEnv",
            vector_entry_point="sevens_env.envs.vector:SevensVectorEnv",
            kwargs={"game": game},
        )

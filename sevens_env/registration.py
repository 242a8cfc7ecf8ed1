"""The environments' ids, registered by name so that the engine is not imported for it."""

import gymnasium
import pettingzoo

from sevens_env.presets import PRESETS

ENV_IDS = {game: preset.env_id for game, preset in PRESETS.items()} | {"match": "SevensMatch-v0"}


def register() -> None:
    """Add the id of each game, and of the match, to Gymnasium's and PettingZoo's registries."""
    for game, env_id in ENV_IDS.items():
        gymnasium.register(
            env_id,
            entry_point="sevens_env.envs.single:SevensEnv",
            vector_entry_point="sevens_env.envs.vector:SevensVectorEnv",
            kwargs={"game": game},
            # These two wrappers would hide action_masks(), and the environment does their checks.
            order_enforce=False,
            disable_env_checker=True,
        )
        for api in ("aec", "parallel"):
            entry_point = f"sevens_env.envs.multi_agent:{api}_env"
            pettingzoo.register(api, env_id, entry_point, kwargs={"game": game})

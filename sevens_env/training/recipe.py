"""`Recipe`: every setting of a training run."""

import json
import math
import numbers
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sevens_env.bots.agent import agent_name
from sevens_env.bots.compiled_actor import WIDEST_ARM, WIDEST_LAYER
from sevens_env.bots.coverage import Tables
from sevens_env.cards import is_whole_number
from sevens_env.engine.limits import checked_count

_NUMBERS: dict[str, tuple[str, Callable[[float], bool]]] = {
    "seconds": ("a finite number above 0", lambda x: 0 < x < math.inf),
    "learning_rate": ("a number from 0 to 1", lambda x: 0 <= x <= 1),
    "entropy": ("a finite number of at least 0", lambda x: 0 <= x < math.inf),
    "gae_lambda": ("a number from 0 to 1", lambda x: 0 <= x <= 1),
    "momentum": ("a number from 0 to below 1", lambda x: 0 <= x < 1),
    "home": ("a number from 0 to 1", lambda x: 0 <= x <= 1),
    "clip_range": ("a number above 0", lambda x: x > 0),
    "checkpoint_seconds": ("a number of at least 0", lambda x: x >= 0),
}
_SCHEDULES = "learning_rate", "entropy"


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _is_list(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


@dataclass(frozen=True)
class Recipe:
    """How to train. A pair is a setting's first and last value, with a straight line between.

    One number in place of a pair stays the same throughout.
    """

    steps: int | None = None
    """The budget in decisions of the learner. Forced moves are not counted."""
    seconds: float | None = None
    """The budget in seconds, instead. Only a budget in steps gives the same bot again."""

    self_play: float = 0.3
    """The weight, among the deals, of those with the current policy in every seat."""
    past_selves: float = 0.1
    """The weight of deals against a frozen snapshot."""
    opponents: Mapping[Any, float] = field(default_factory=lambda: {"hard": 0.3, "easy": 0.3})
    """The weight of deals against each of these agents, which fills the other seats."""

    tables: Tables = field(default_factory=dict)
    """Values for some options, as in ``{"players": [3, 4]}``. The bot plays every combination."""
    home: float = 0.25
    """With `tables`, the share of the turns that is kept for the run's own table."""

    init: str | os.PathLike[str] | None = None
    """``trained``, or a bot file that training made. The actor starts as a copy, widths and all,
    and then learns at a fifth of the `learning_rate` and `entropy`."""
    teacher: str | os.PathLike[str] | None = None
    """A network, of any kind, that the actor imitates at the run's own table before it plays on."""
    imitation_steps: int = 500_000
    """How much of the run goes to the `teacher`."""

    arm_width: int = 32
    """The numbers that describe one arm."""
    width: int = 96
    """The first hidden layer of the actor's trunk."""
    critic_widths: tuple[int, int] | None = None
    """The critic's `arm_width` and `width`, if they are not these."""

    games: int = 1024
    """The games played at once."""
    turns: int = 16
    """The turns of each game between updates."""
    batch_size: int = 1024
    """The decisions in one gradient step: at least 2, for advantages are scaled within it."""
    epochs: int = 1
    learning_rate: tuple[float, float] = (6e-3, 0.0)
    momentum: float = 0.7
    """Adam's first beta. Below the usual 0.9, since each update changes what there is to learn."""
    entropy: tuple[float, float] = (0.05, 0.0)
    gae_lambda: float = 0.8
    clip_range: float = 0.2

    checks: int = 12
    """How often in the run to measure the policy, and to freeze a snapshot of it."""
    check_deals: int = 500
    """The duplicate deals of such a measurement, for each opponent."""
    checkpoint_seconds: float = 10.0
    """The most training that a killed run loses."""

    def __post_init__(self) -> None:
        if (self.steps is None) == (self.seconds is None):
            raise ValueError("Give a budget in steps or in seconds: one of the two.")
        counts = ["arm_width", "width", "games", "turns", "batch_size", "epochs", "checks"]
        counts += ["check_deals", "imitation_steps"]
        for name in [*counts, *["steps"] * (self.steps is not None)]:
            least = 2 if name in ("batch_size", "width") else 1
            if not is_whole_number(value := getattr(self, name)) or value < least:
                raise ValueError(
                    f"{name} must be a whole number of at least {least}, not {value!r}."
                )
        for name, (wanted, is_valid) in _NUMBERS.items():
            value = getattr(self, name)
            if name in _SCHEDULES:
                value = tuple(value) if isinstance(value, Iterable) else (value, value)
                if len(value) != 2 or not all(_is_number(end) and is_valid(end) for end in value):
                    given = getattr(self, name)
                    raise ValueError(f"{name} must be {wanted}, or a pair of them, not {given!r}.")
                object.__setattr__(self, name, value)
            elif (name, value) != ("seconds", None) and not (_is_number(value) and is_valid(value)):
                raise ValueError(f"{name} must be {wanted}, not {value!r}.")
        self._check_league()
        self._check_networks()

    def _check_networks(self) -> None:
        tables, widths = self.tables, self.critic_widths
        checked_count("arm_width", self.arm_width, 1, WIDEST_ARM)
        checked_count("width", self.width, 1, WIDEST_LAYER)
        if not isinstance(tables, Mapping) or not all(map(_is_list, tables.values())):
            raise ValueError(
                "tables must give each option a list of values, as in {'players': [3, 4]}, not"
                f" {tables!r:.80}."
            )
        object.__setattr__(self, "tables", {name: [*values] for name, values in tables.items()})
        if widths is not None:
            if not _is_list(widths) or [is_whole_number(w) and w > 1 for w in widths] != [True] * 2:
                raise ValueError(f"critic_widths must be two whole numbers, not {widths!r:.80}.")
            object.__setattr__(self, "critic_widths", tuple(widths))
        for name in ("init", "teacher"):
            if not isinstance(agent := getattr(self, name), str | os.PathLike | None):
                raise ValueError(f"{name} must be an agent's name or path, not {agent!r:.80}.")
            object.__setattr__(self, name, agent and os.fspath(agent))

    def _check_league(self) -> None:
        if not isinstance(self.opponents, Mapping):
            raise ValueError(
                "opponents must give each agent its weight, as in {'hard': 0.5}, not"
                f" {self.opponents!r:.80}."
            )
        weights = [self.self_play, self.past_selves, *self.opponents.values()]
        if not all(_is_number(w) and w >= 0 for w in weights) or not 0 < sum(weights) < math.inf:
            raise ValueError(
                "The league's weights must be finite numbers, none negative and not all 0,"
                f" not {weights}."
            )

    def progress(self, steps: int, seconds: float) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        return min(1.0, steps / self.steps if self.steps else seconds / (self.seconds or 1))

    @property
    def opponent_names(self) -> list[str]:
        """The opponents as they were named, numbered where two are alike."""
        names = [
            os.fspath(agent) if isinstance(agent, str | os.PathLike) else agent_name(agent)
            for agent in self.opponents
        ]
        return [name + f" ({at + 1})" * (name in names[:at]) for at, name in enumerate(names)]

    def to_dict(self) -> dict[str, Any]:
        """The settings as plain values, fit for JSON."""
        named = dict(zip(self.opponent_names, self.opponents.values(), strict=True))
        settings = json.dumps(vars(self) | {"opponents": named}, default=lambda n: n.item())
        return dict(json.loads(settings))

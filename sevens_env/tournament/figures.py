"""What a tournament found. A figure that does not apply to the game or the mode is ``None``."""

import json
from dataclasses import dataclass, field, fields
from typing import Any

from sevens_env.analysis.mistakes import Mistake
from sevens_env.backend import Array


@dataclass(frozen=True)
class Standing:
    """One agent's mean reward with its 95% interval, and how it played."""

    name: str
    mean: float
    low: float
    high: float
    rating: float | None
    rating_low: float | None
    rating_high: float | None
    places: list[float]
    """The share of its games, or matches, that it ended in each place."""
    first: float
    """The first of those, with its 95% interval."""
    first_low: float
    first_high: float
    games: int
    moves: int
    voluntary_passes: float
    """The share of its moves that were a pass with a card to play."""
    eliminations: float | None
    """The share of its games."""
    mistakes: float | None
    """The share of its moves that threw away a result."""
    worst: list[Mistake]
    """Up to five: first wins turned into losses, and then by the margin that it had."""
    seconds_per_move: float | None
    """The time in its ``act`` over its moves, in batches of up to 4,096 games.

    In a contest it includes reaching its process. Rule bots move inside the engine, so they are
    timed apart, on 1,024 deals against themselves. So are the bots of ``sevens train``, on 128.
    """
    candidate: str
    source: str | None
    """A built-in with its version, such as ``hard-v0``, or a file as it was named."""
    sha256: str | None
    """The digest of a bot file, an SB3 model, or the Python file that defines the agent."""
    forfeits: int
    """The games that it lost by a fault in a contest, alone or as the copies."""
    dismissals: int
    """The meetings in which it overran or crashed so often that it was no longer asked."""
    forfeit_cause: str | None
    """That of the first, with its file and line."""
    forfeit_file: str | None
    forfeit_line: int | None
    """For an illegal move, the line at which its function begins."""


@dataclass(frozen=True)
class Pairing:
    """One agent alone against copies of another."""

    name: str
    opponent: str
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """A candidate's mean over its seeds, or that less another candidate's on the same deals."""

    name: str
    minus: str | None
    opponent: str | None
    """``None`` is the mean over all the baselines."""
    mean: float
    low: float
    high: float
    seeds: int | None
    seed_sd: float | None
    """The standard deviation of the seeds' means."""
    seed_low: float | None
    seed_high: float | None
    """The interval for the recipe, rather than for the very bots that it gave."""


@dataclass(frozen=True, repr=False)
class Figures:
    """All the figures, and all that it takes to repeat them. The reports are made from this."""

    agents: list[Standing]
    """In the order given."""
    pairings: list[Pairing]
    candidates: list[Comparison]
    differences: list[Comparison]
    baselines: list[dict[str, Any]]
    mode: str
    rules: dict[str, Any]
    deals: int
    seed: int
    move_seconds: float | None
    """The limit on a move, in a contest."""
    versions: dict[str, Any]
    samples: dict[tuple[str, str | None], Array] = field(compare=False)
    """Each deal's reward for ``(agent, opponent)``. At one table the opponent is ``None``."""

    def to_dict(self) -> dict[str, Any]:
        """Everything but the samples, as plain data."""
        return json.loads(self.to_json())  # type: ignore[no-any-return]

    def to_json(self) -> str:
        """What ``sevens arena --json`` prints."""
        shown = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "samples"}
        return json.dumps(shown, default=_plain, indent=2, allow_nan=False)

    @property
    def ranked(self) -> list[Standing]:
        """The agents from the highest mean down."""
        return sorted(self.agents, key=lambda agent: -agent.mean)

    @property
    def is_seeded(self) -> bool:
        """Whether a candidate has several seeds."""
        return any(row.seed_sd is not None for row in self.candidates)

    @property
    def title(self) -> str:
        """The rules, the deals and the seed, in a line."""
        options = ", ".join(f"{key}={value}" for key, value in self.rules.items() if key != "game")
        unit = "matches" if "rounds" in self.rules else "deals"
        played = f"{self.deals:,} {unit} from every seat, seed {self.seed}"
        limit = f", {self.move_seconds:g} s a move" if self.move_seconds else ""
        return f"{self.rules['game']} ({options}): {played}{limit}"


def _plain(entry: Any) -> dict[str, Any]:
    return entry.to_dict() if isinstance(entry, Mistake) else vars(entry)

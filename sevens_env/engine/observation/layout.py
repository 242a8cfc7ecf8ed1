"""Where each part of the schema lies, for one game and one kind of observation."""

import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sevens_env.backend import Array, Record, row_reader
from sevens_env.engine.observation.schema import HIDDEN, HISTORY, MATCH_SCORES, OBSERVATION
from sevens_env.engine.rules.match import MATCH, ROUND_GAME
from sevens_env.rules import Rules, as_rules

PLAIN, INFORMATION_STATE = "observation", "information_state"
KINDS = {
    PLAIN: OBSERVATION,
    INFORMATION_STATE: OBSERVATION + HISTORY,
    MATCH: OBSERVATION + MATCH_SCORES,
    f"{MATCH}_{INFORMATION_STATE}": OBSERVATION + MATCH_SCORES + HISTORY,
}
"""The kinds of observation, each with its parts."""
ABSENT = -1


class Offsets(Record, fields=[p.name for p in OBSERVATION + MATCH_SCORES + HISTORY + HIDDEN]):
    """Where each part starts, or `ABSENT` in a layout that does not have it."""

    if TYPE_CHECKING:

        def __getattr__(self, part: str) -> int: ...


offsets_at = row_reader(Offsets)


class Part(NamedTuple):
    """A run of cells. Where it has an entry for each seat, the observer's comes first."""

    start: int
    shape: tuple[int, ...]
    high: int

    @property
    def cells(self) -> slice:
        """Its place in the flat array."""
        return slice(self.start, self.start + math.prod(self.shape))


@dataclass(frozen=True, eq=False)
class Layout:
    """The parts of a flat int8 array, in order."""

    kind: str
    parts: dict[str, Part]
    high: Array
    """Each cell's largest value. The smallest is 0."""
    words: Array
    """The one-row matrix from which ``offsets_at(words, 0)`` reads the parts' starts."""
    size: int
    """The number of cells."""
    has_history: bool
    has_scores: bool
    privileged: bool

    @property
    def score_cells(self) -> slice:
        """Where a match's parts lie."""
        first, *_, last = (self.parts[part.name].cells for part in MATCH_SCORES)
        return slice(first.start, last.stop)

    def split(self, observations: Array) -> dict[str, Array]:
        """Views of the parts by name, for one observation or a batch."""
        batch = observations.shape[:-1]
        return {
            name: observations[..., part.cells].reshape((*batch, *part.shape))
            for name, part in self.parts.items()
        }


def layout(game: Rules | str, privileged: bool = False, observation: str = PLAIN) -> Layout:
    """Where each part lies in an observation.

    Args:
        game: `Rules`, a game's name, or "match", which adds the match's scores.
        privileged: Add every hidden card, as ``state()`` does.
        observation: The kind: "observation", "information_state", "match" or
            "match_information_state".
    """
    if not isinstance(observation, str) or observation not in KINDS:
        kinds = ", ".join(map(repr, KINDS))
        raise ValueError(f"observation must be one of {kinds}, not {observation!r:.60}.")
    if game == MATCH:
        game, observation = ROUND_GAME, with_scores(observation)
    return _layout(as_rules(game), bool(privileged), observation)


def with_scores(kind: str) -> str:
    """The kind of observation that is this one with a match's scores."""
    return {PLAIN: MATCH, INFORMATION_STATE: f"{MATCH}_{INFORMATION_STATE}"}.get(kind, kind)


@functools.cache
def _layout(rules: Rules, privileged: bool, kind: str) -> Layout:
    parts: dict[str, Part] = {}
    highs: list[int] = []
    for part in KINDS[kind] + HIDDEN * privileged:
        if part.only_if(rules):
            shape = (rules.players,) * part.each_seat + part.form.value[1]
            high = part.high(rules) if callable(part.high) else part.high
            parts[part.name] = Part(len(highs), shape, high)
            highs += [high] * math.prod(shape)
    has_history, has_scores = (section[0].name in parts for section in (HISTORY, MATCH_SCORES))
    if has_scores and rules.game != ROUND_GAME:
        raise ValueError(f"Only a match of {ROUND_GAME} has the observation {kind!r}, not {rules}.")
    starts = [parts[name].start if name in parts else ABSENT for name in Offsets.fields]
    arrays = np.array(highs, np.int8), np.array([starts], np.int64)
    return Layout(kind, parts, *arrays, len(highs), has_history, has_scores, privileged)


@functools.cache
def layouts_by_size(rules: Rules) -> dict[int, Layout]:
    """Every kind of observation that these rules have. No two are of one size."""
    kinds = KINDS if rules.game == ROUND_GAME else (PLAIN, INFORMATION_STATE)
    return {parts.size: parts for parts in (layout(rules, False, kind) for kind in kinds)}


def checked_observations(
    observations: Any, rules: Rules, batched: bool = True
) -> tuple[Array, Layout]:
    """A caller's observations of any kind as C-ordered int8, a batch or one, and the layout."""
    given, known = np.asarray(observations), layouts_by_size(rules)
    if given.dtype.kind not in "iuf" or given.ndim != 1 + batched or given.shape[-1] not in known:
        size = layout(rules).size
        raise ValueError(
            f"For {rules}, give numbers of shape {f'(N, {size})' if batched else f'({size},)'}, not"
            f" {given.dtype} of shape {given.shape}."
        )
    high = known[given.shape[-1]].high
    if given.dtype == np.int8:
        fits = given.view(np.uint8) <= high.view(np.uint8)
    else:
        fits = (given >= 0) & (given <= high) & (given == np.floor(given))
    if not fits.all():
        cell = np.argwhere(~fits)[0]
        raise ValueError(
            f"This is no observation of {rules}: cell {cell[-1]} is {given[tuple(cell)]}, not a"
            f" whole number from 0 to {high[cell[-1]]}."
        )
    return np.ascontiguousarray(given, np.int8), known[given.shape[-1]]

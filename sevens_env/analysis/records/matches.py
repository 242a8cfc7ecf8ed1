"""Putting the rounds of recorded matches together again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sevens_env.analysis.records.format import GameRecord
from sevens_env.backend import Array
from sevens_env.engine.observation.schema import Sheet
from sevens_env.engine.observation.writing import score_cells
from sevens_env.engine.rules.match import match_rewards, round_points


def whole_matches(records: Iterable[GameRecord]) -> Iterator[dict[int, GameRecord]]:
    """Each match's rounds by their indices, as it ends. A match that lacks a round is left out."""
    begun: dict[Any, dict[int, GameRecord]] = {}
    for index, record in enumerate(records):
        if (match := record.match) is None:
            raise ValueError(f"Game {index} is no round of a match, so it has no scores to show.")
        key = match.id, match.rounds, *(record.agents or ())
        if match.round == 1:
            begun[key] = {}
        elif key not in begun:
            continue
        if match.round != len(begun[key]) + 1:
            raise ValueError(
                f"Game {index} is round {match.round} of the match {match.id!r:.60}, out of turn."
                " A round is missing, or two matches that were played at once have that id."
            )
        begun[key][index] = record
        if match.round == match.rounds or record.forfeit:
            yield begun[key]
            begun[key] = {}


class Scores(NamedTuple):
    """What its match adds to each of G rounds."""

    before: Array  # [G, players, cells] the match's cells during the round, by observer
    after: Array  # the same, once it is over
    last: Array  # [G] the last round of its match
    rewards: Array  # [G, players] of its match


def scores_of(records: Sequence[GameRecord]) -> Scores:
    """The scores in `whole_matches` that follow one another."""
    matches = [record.match for record in records if record.match]
    number, rounds = np.array([(match.round, match.rounds) for match in matches]).T
    legal = np.array([[not record.forfeit] for record in records])
    points = legal * round_points([record.places for record in records])
    for match, earned in zip(matches, points.tolist(), strict=True):
        if match.points not in (None, earned):
            raise ValueError(
                f"The match {match.id!r:.60} had a time bonus, and records do not keep each move's."
                " Its rounds can be read with the observation of a single game."
            )
    running, first = points.cumsum(0), np.arange(len(records)) - (number - 1)
    totals = running - (running - points)[first]
    last = np.searchsorted(first, first, side="right") - 1
    own_rewards = [record.rewards for record in records]
    rewards = np.where(legal, match_rewards(records[0].rules, totals), own_rewards)
    before = score_cells(Sheet(rounds, number - 1, totals - points, 0 * points))
    after = score_cells(Sheet(rounds, number, totals, 0 * points))
    return Scores(before, after, last, rewards[last])

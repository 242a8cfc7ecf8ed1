"""Playing a league's turns with the current policy, and keeping what it is to learn from."""

import math
from typing import NamedTuple

import numpy as np
import torch

from sevens_env.backend import Array, Kernel, in_threads
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.readers import run_costly
from sevens_env.engine.limits import thread_limit
from sevens_env.training.hidden import hidden
from sevens_env.training.league import Room
from sevens_env.training.policy import Policy
from sevens_env.training.recipe import Recipe

# Normalising advantages needs a few decisions, however small the recipe.
_FEWEST_DECISIONS = 16
_VALUES_AT_ONCE = 1024


class Inputs(NamedTuple):
    """What the networks read at N decisions."""

    floats: Array  # [N, S] the actor's reader's
    codes: Array  # [N, 8, seats] every seat's arms, for the critic alone
    numbers: Array  # [N, E] for the critic alone: the actor's, the lineup, and the hidden facts


class Choices(NamedTuple):
    """What the policy did at N decisions."""

    legal: Array  # [N, slots]
    slots: Array  # [N] those drawn or, with a teacher, [N, slots] its chances
    logs: Array  # [N] the log-probabilities of those drawn


class Rollout(NamedTuple):
    """The decisions since the last update. Forced moves are left out."""

    inputs: Inputs
    choices: Choices
    values: Array  # [N, seats] from the mover on
    returns: Array  # likewise


class Turn(NamedTuple):
    """One turn of every game, as far as the returns depend on it."""

    choosing: Array  # the games whose mover had a choice
    seats: Array  # [choosing, seats] their seats, from the mover on
    done: Array
    rewards: Array


def roll_out(
    policy: Policy,
    rooms: list[Room],
    recipe: Recipe,
    rng: np.random.Generator,
    teacher: NetworkAgent | None = None,
) -> Rollout:
    """Play the recipe's turns in these rooms."""
    actor, slot_of_action = policy.actor.compiled(), policy.actor.slot_of_action
    starts = np.cumsum([len(room.games) for room in rooms])[:-1]
    turns, read, chosen, decided = list[Turn](), list[Inputs](), list[Choices](), 0
    while len(turns) < recipe.turns or decided < _FEWEST_DECISIONS:
        masks = np.concatenate([room.masks for room in rooms])
        actions, free = masks.argmax(1), np.einsum("na->n", masks.view(np.int8)) > 1
        (choosing,) = free.nonzero()
        seats = _from_mover(rooms, policy.seats)[choosing]
        if size := len(choosing):
            read.append(inputs_of(policy, rooms, np.split(free, starts)))
            legal = np.zeros((size, policy.slots.shape[1]), np.bool_)
            drawn, logs = np.empty(size, np.int64), np.empty(size, np.float32)
            given = actor.scores(read[-1].floats), masks[choosing], rng.random(size), slot_of_action
            run_costly(_draw, size, *given, drawn, logs, legal)
            actions[choosing], slots = drawn, slot_of_action[drawn]
            if teacher:
                slots = _advice(policy, teacher, rooms[0].seen[choosing], masks[choosing])
            chosen.append(Choices(legal, slots, logs))
        turns.append(Turn(choosing, seats, *_play(rooms, np.split(actions, starts), policy.seats)))
        decided += size

    read.append(inputs_of(policy, rooms, [np.ones(len(room.games), np.bool_) for room in rooms]))
    inputs = Inputs(*map(np.concatenate, zip(*read, strict=True)))
    values, last = np.split(values_of(policy, inputs), [decided])
    ahead = np.empty_like(last)
    np.put_along_axis(ahead, _from_mover(rooms, policy.seats), last, axis=1)
    return Rollout(
        Inputs(*(column[:decided] for column in inputs)),
        Choices(*map(np.concatenate, zip(*chosen, strict=True))),
        values,
        lambda_returns(turns, values, ahead, recipe.gae_lambda),
    )


def inputs_of(policy: Policy, rooms: list[Room], selections: list[Array]) -> Inputs:
    """The inputs for the movers of some games of each room."""
    parts, reader = [], policy.actor.reader
    for room, selected in zip(rooms, selections, strict=True):
        if selected.any():
            floats = reader.at(room.games.rules)(room.seen[selected])
            games = room.games.take(selected)
            codes, facts = hidden(games, games.state(), policy.seats)
            numbers = floats[:, -reader.num_numbers :], policy.kinds[room.kinds[selected]], facts
            parts.append(Inputs(floats, codes, np.concatenate(numbers, axis=1)))
    return Inputs(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]


def values_of(policy: Policy, inputs: Inputs) -> Array:
    """[N, seats] the critic's values. The pieces are the same on any number of threads."""
    values = np.empty((len(inputs.codes), policy.seats), np.float32)
    with torch.no_grad():
        encoded = policy.critic.encoded()

    @torch.no_grad()
    def write(starts: range) -> None:
        torch.set_num_threads(1)
        for piece in (slice(at, at + _VALUES_AT_ONCE) for at in starts):
            codes, numbers = map(policy.tensor, (inputs.codes[piece], inputs.numbers[piece]))
            values[piece] = policy.values(codes, numbers, encoded).cpu().numpy()

    starts = range(0, len(values), _VALUES_AT_ONCE)
    threads = min(thread_limit.get(), len(starts))
    in_threads(write, [starts[first::threads] for first in range(threads)])
    return values


@Kernel
def _draw(
    start: int,
    stop: int,
    scores: Array,
    masks: Array,
    luck: Array,
    slot_of_action: Array,
    actions: Array,
    logs: Array,
    legal_slots: Array,
) -> None:
    """Draw a legal action by the softmax of its scores, which this uses up."""
    for i in range(start, stop):
        row, best, total = scores[i], -np.inf, 0.0
        for action in range(len(row)):
            if masks[i, action]:
                legal_slots[i, slot_of_action[action]], best = True, max(best, row[action])
        for action in range(len(row)):
            row[action] = math.exp(row[action] - best) if masks[i, action] else 0.0
            total += row[action]
        left = luck[i] * total
        for action in range(len(row)):
            # A weight of NaN is taken too, so that the action is legal until the run is stopped.
            if masks[i, action] and row[action] != 0:
                actions[i], logs[i] = action, math.log(row[action] / total)
                if (left := left - row[action]) < 0:
                    break


def _advice(policy: Policy, teacher: NetworkAgent, seen: Array, masks: Array) -> Array:
    """[N, slots] the teacher's chances, softened, since a finished bot no longer explores."""
    chances = np.sqrt(teacher.probabilities(seen, masks))
    shares = policy.tensor(chances / chances.sum(1, keepdims=True))
    return np.asarray(torch.mm(shares, policy.slots).cpu().numpy())


def _from_mover(rooms: list[Room], seats: int) -> Array:
    """[N, seats] each game's seats in turn order, the mover first. Any that it lacks come last."""
    orders = []
    for room in rooms:
        players = room.games.rules.players
        order = np.tile(np.arange(seats), (players, 1))
        order[:, :players] = (order[:, :players] + np.arange(players)[:, None]) % players
        orders.append(order[room.games.seat])
    return np.concatenate(orders)


def _play(rooms: list[Room], actions: list[Array], seats: int) -> tuple[Array, Array]:
    """Move in every room. Return which games ended, and their rewards [ended, seats]."""
    done, ended = zip(*map(Room.play, rooms, actions), strict=True)
    rewards, at = np.zeros((sum(map(len, ended)), seats)), 0
    for some in ended:
        rewards[at : (at := at + len(some)), : some.shape[1]] = some
    return np.concatenate(done), rewards


def lambda_returns(turns: list[Turn], values: Array, ahead: Array, gae_lambda: float) -> Array:
    """[decisions, seats] TD(λ) returns for values of that shape, the mover's first.

    `ahead` is [N, seats] by seat: the values after the last turn. It is used up.
    """
    returns, end = np.empty_like(values), len(values)
    for turn in reversed(turns):
        ahead[turn.done] = turn.rewards
        cells, own = (turn.choosing[:, None], turn.seats), slice(end - len(turn.choosing), end)
        returns[own], end = ahead[cells], own.start
        ahead[cells] = gae_lambda * returns[own] + (1 - gae_lambda) * values[own]
    return returns

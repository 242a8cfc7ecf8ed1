"""Asking an agent what it would do, in games that branch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import AgentError, agent_name, wanted_layout
from sevens_env.bots.chances import UnstatedChancesError, move_chances, next_memory
from sevens_env.engine.batch import Engine
from sevens_env.engine.kernels import MOVER
from sevens_env.play.memories import as_stored, blank_memory
from sevens_env.rules import Rules
from sevens_env.support import exit_is_an_error


class Witness:
    """An agent, asked for the chances of its moves. The caller keeps its memory for each branch."""

    def __init__(self, agent: Any, rules: Rules) -> None:
        self.agent, self.rules, self.layout = agent, rules, wanted_layout(agent, rules)
        if self.layout.has_scores:
            raise ValueError(
                f"{agent_name(agent)} takes the kind of observation {self.layout.kind!r}, which"
                " only the match gives. Exploitability is for single games."
            )
        self.has_memory = getattr(agent, "initial_state", None) is not None

    def blank(self) -> Array:
        """[1, …] its memory at a deal, which has no cells if it has none."""
        if not self.has_memory:
            return np.empty((1, 0))
        with self._blamed():
            first, second = blank_memory(self.agent, 2, 1)
            if not np.array_equal(first, second, equal_nan=first.dtype.kind == "f"):
                raise UnstatedChancesError(
                    f"{agent_name(self.agent)} starts each game with another memory, so its"
                    " probabilities do not say how it plays."
                )
        return np.asarray(first)

    def chances(self, games: Engine, memory: Array) -> tuple[Array, Array]:
        """[N, A] the chance of each action in these games, and its memory afterwards."""
        seen = games.view_of(MOVER, self.layout), games.masks()
        with self._blamed():
            if not self.has_memory:
                return move_chances(self.agent, *seen), memory
            chances = move_chances(self.agent, *seen, memory)
            return chances, as_stored(next_memory(self.agent, *seen, memory), memory)

    def one_move(
        self, games: Engine, memory: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """`chances`, as if it were sure to make the move that it draws now."""
        seen = games.view_of(MOVER, self.layout), games.masks()
        with self._blamed():
            if self.has_memory:
                actions, rows = self.agent.act(*seen, rng, memory.copy())
                memory = as_stored(rows, memory)
            else:
                actions = self.agent.act(*seen, rng)
            return np.eye(games.num_actions)[games.checked_moves(actions)], memory

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            with exit_is_an_error("It"):
                yield
        except UnstatedChancesError:
            raise
        except Exception as error:
            summary = f"{agent_name(self.agent)} failed in {self.rules.game}."
            raise AgentError(f"{summary} {type(error).__name__}: {error}", None, summary) from error

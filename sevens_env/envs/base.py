"""`BaseEnv`: the arguments and attributes that every environment has."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle
import numpy as np

from sevens_env.backend import Array, Kernel
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import PLAIN
from sevens_env.engine.rules.match import MATCH, rules_and_match_options
from sevens_env.envs.common import IllegalActions, checked_dtype, observation_box
from sevens_env.envs.conversion import register_conversions
from sevens_env.envs.opponents import with_snapshots
from sevens_env.envs.rendering.renderer import Renderer
from sevens_env.envs.seeding import Seeded
from sevens_env.play.episodes import Episodes
from sevens_env.play.lineups import Lineup
from sevens_env.play.matches import Matches
from sevens_env.rules import Rules

register_conversions()


@Kernel
def _as_floats(start: int, stop: int, flags: Array, rows: Array, cells: Array, out: Array) -> None:
    """Only ever fused. It is bound by writing to memory, which each core does for itself."""
    for i in range(start, stop):
        given, floats = cells[i], out[i]
        for at in range(len(given)):
            floats[at] = given[at]


class BaseEnv(Seeded):
    """The arguments and methods that every environment has.

    Without a seed, the first ``reset`` draws one, so copies of a new environment get different
    deals. ``np_random_seed`` then holds it, and ``reset(seed=...)`` with that number plays the run
    again. If you assign a generator to ``np_random``, every ``reset`` without a seed draws one from
    it. The options of a ``reset`` hold for that one episode, and unknown keys are ignored.

    Building an environment registers conversions of strings and of object arrays with Gymnasium,
    for the whole process. Without them ``NumpyToTorch`` and ``ArrayConversion`` would fail on the
    opponents' names.

    Args:
        game: A game's name, `Rules`, or "match".
        num_games: The size of the batch. Each kind of environment passes this itself.
        lineups: Says who sits where, once the rules are known. Likewise.
        observation: "observation", or "information_state" to add the order of all that was seen.
        dtype: That of observations and states: "int8" or "float32". Agents, `decode` and
            `Engine.from_observations` take either.
        illegal: "forfeit" ends the episode with -1, and "raise" raises.
        render_mode: "ansi", "rgb_array" or "human".
        render_view: "own" hides what the learner cannot see, "open" shows every card, and a seat's
            number shows what that seat sees. In PettingZoo "own" is the first agent's seat.
        record: A file to which each finished game is added, also by copies of the environment. The
            rounds of an unfinished match are written when the next episode ends, or by `close`.
        jit, threads: As for `Engine`.
        options: The game's options, such as ``players=3``. A match also takes ``rounds``, up to
            1,000, and ``clock``, a function that returns the time in seconds. Your thinking time
            runs from the end of one ``step`` or ``reset`` to the next ``step``, and an opponent's
            for as long as it takes to answer. In a batch, every game is charged the whole of that
            time. A clock that runs backwards, or is not finite, raises ``ValueError``.
    """

    render_mode: str | None
    _spec: Any = None

    def __init__(
        self,
        game: Rules | str,
        num_games: int,
        lineups: Callable[[Rules], list[Lineup]],
        /,
        *,
        observation: str = PLAIN,
        dtype: Any = "int8",
        illegal: str = "forfeit",
        render_mode: str | None = None,
        render_view: str | int = "own",
        record: str | os.PathLike[str] | None = None,
        jit: bool = True,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.rules, match_options = rules_and_match_options(game, options, ("rounds", "clock"))
        self.dtype, self._illegal = checked_dtype(dtype), IllegalActions(illegal)
        self._renderer = Renderer(render_mode, render_view, self.rules.players)
        self.render_mode = render_mode
        games = Engine(self.rules, num_games, jit=jit, threads=threads)
        self.seating: Episodes = (Matches if game == MATCH else Episodes)(
            games, lineups(self.rules), record=record, observation=observation, **match_options
        )
        self.layout, self.state_layout = self.seating.layout, self.seating.state_layout
        self.state_space = observation_box(self.state_layout, self.dtype)
        # Every info has the keys of the last, since collectors stack them. These are their values
        # until then.
        first = np.zeros(1, np.int64)
        results = self.seating.results(first, first)
        self._no_results = {key: type(value.item())() for key, value in results.items()}

    @property
    def games(self) -> Engine:
        """The engine behind the environment, with every hidden card."""
        return self.seating.games

    def _in_dtype(self, cells: Array) -> Array:
        """A batch's int8 cells as the caller wants them."""
        if self.dtype == cells.dtype:
            return cells
        games, size = cells.shape
        out = self.games.outputs.empty(games, size * self.dtype.itemsize).view(self.dtype)
        if self.games.shares_work and games == len(self.games):
            self.games.run(_as_floats, cells, out)
        else:
            out[...] = cells
        return out

    @property
    def spec(self) -> Any:
        """How Gymnasium made this environment."""
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        # Specs get copied, and a live SB3 model holds open logs and worker processes.
        if spec is not None and "opponent" in spec.kwargs:
            spec.kwargs["opponent"] = with_snapshots(spec.kwargs["opponent"], self.rules)
        self._spec = spec

    def render(self) -> Any:
        """The table as text or as a picture. In "human" mode it is printed.

        `render_text` and `render_picture` explain the marks. A frame shows the game between your
        steps, so the opponents' moves appear together. For a frame after every move, play all seats
        through `aec_env`.
        """
        return self._renderer.render(self.seating, 0)

    def close(self) -> None:
        """Write the records of any rounds that an unfinished match has completed."""
        self.seating.flush()

    def __getstate__(self) -> dict[str, Any]:
        # Gymnasium's spec keeps the arguments, and plain pickle would refuse a lambda among them.
        return vars(self) | {"_spec": cloudpickle.dumps(self.spec)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state), _spec=cloudpickle.loads(state["_spec"]))


def writable(state: dict[str, Any]) -> dict[str, Any]:
    """A pickle's attributes. As for `Engine`, its arrays may have come back read-only."""
    return {
        name: np.require(value, requirements="W") if isinstance(value, np.ndarray) else value
        for name, value in state.items()
    }


def starts(options: Mapping[str, Any] | None, num_games: int = 1) -> dict[str, Any]:
    """The ``deals`` or ``positions`` for `Engine.reset` that the options of a reset give."""
    given: dict[str, Any] = {}
    if not options:
        return given
    for one, several in ("deal", "deals"), ("position", "positions"):
        if options.get(one) is not None:
            given[several] = [options[one]] * num_games
        elif options.get(several) is not None:
            given[several] = options[several]
    return given

"""Game records: reading a file of them, and the names that the other layers use."""

import os
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, overload

from sevens_env.analysis.records.arrays import MoveArrays, Playback
from sevens_env.analysis.records.format import (
    MAX_LINE,
    GameRecord,
    RecordError,
    is_torn,
    parse_record,
)
from sevens_env.analysis.records.matches import whole_matches
from sevens_env.analysis.records.replaying import AT_ONCE, check_play, replay
from sevens_env.analysis.records.writer import RecordWriter
from sevens_env.engine.limits import MAX_GAMES, checked_count
from sevens_env.engine.observation.layout import PLAIN, layout
from sevens_env.rules import Rules
from sevens_env.support import collector_paused, printable, user_path

if TYPE_CHECKING:
    from minari import MinariDataset

    from sevens_env.analysis.records.torch_dataset import MoveDataset

__all__ = [
    "GameRecord",
    "RecordError",
    "RecordWriter",
    "Records",
    "read_records",
    "replay",
    "stream_records",
]

MAX_FILE_BYTES = 2 << 30
"""The largest file that `read_records` takes into memory: several million games."""
BATCH = 4096


class Records(Sequence[GameRecord]):
    """A sequence of checked games. A slice of it is one too.

    They are kept as text, which takes a tenth of the memory.
    """

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> GameRecord: ...
    @overload
    def __getitem__(self, index: slice) -> "Records": ...
    def __getitem__(self, index: int | slice) -> "GameRecord | Records":
        if isinstance(index, slice):
            return Records(self._lines[index])
        return parse_record(self._lines[index])

    def __iter__(self) -> Iterator[GameRecord]:
        return map(parse_record, self._lines)

    def __repr__(self) -> str:
        return f"<Records of {len(self):,} games>"

    def only(self, rules: Rules) -> "Records":
        """The games that were played by these rules."""
        return Records([line for line in self._lines if parse_record(line).rules == rules])

    def batches(
        self, games: int = BATCH, agent: str | None = None, observation: str = PLAIN
    ) -> Iterator[MoveArrays]:
        """The moves as arrays, some games at a time. All must have the same rules: see `only`.

        The illegal action that forfeits a game is left out.

        Args:
            games: The games in a batch.
            agent: Keep only the moves of the agent with this name.
            observation: A kind that `layout` knows. Without the scores, a round of a match is a
                game of ``joker``. With them, the rows go match by match, the rewards are the
                match's, and an unfinished match is left out. A match with a time bonus is then
                refused, because a record does not keep each move's bonus.
        """
        return (playback.moves for playback in self._playbacks(games, agent, observation))

    def arrays(self, agent: str | None = None, observation: str = PLAIN) -> MoveArrays:
        """All the `batches` as one."""
        self._check_not_empty()
        batches = self.batches(AT_ONCE, agent, observation)
        whole = MoveArrays(*(column.copy() for column in next(batches)))
        for batch in batches:
            for column, part in zip(whole, batch, strict=True):
                # Growing in place takes half the memory of joining all the batches at the end.
                filled = len(column)
                column.resize((filled + len(part), *part.shape[1:]), refcheck=False)
                column[filled:] = part
        return whole

    def dataset(self, agent: str | None = None, observation: str = PLAIN) -> "MoveDataset":
        """The `arrays` as a torch ``Dataset``. It needs the ``train`` extra."""
        from sevens_env.analysis.records.torch_dataset import MoveDataset

        return MoveDataset(self.arrays(agent, observation))

    def to_minari(
        self, dataset_id: str, agent: str | None = None, observation: str = PLAIN, **arguments: Any
    ) -> "MinariDataset":
        """Make a Minari data set. It needs the ``minari`` extra.

        An episode is one seat's game, or its match with a match's observation, as the Gymnasium
        environment shows it with ``dtype="int8"``. A seat that never moved has none. Its
        ``infos["action_mask"]`` has a row for each observation, and its metadata has the ``game``
        and the ``seat`` under ``options``. ``recover_environment()`` gives the same rules and
        observation, against the default opponent.

        The data set goes into Minari's own folder, which ``MINARI_DATASETS_PATH`` sets, and an id
        that is taken is refused. Minari stores each episode apart, so a million moves take minutes.

        `arguments`, such as ``author``, go to ``minari.create_dataset_from_buffers``.
        """
        from sevens_env.analysis.records.minari_export import environment, write_minari

        self._check_not_empty()
        playbacks, first = self._playbacks(AT_ONCE, agent, observation), self[0]
        parts = layout(first.rules, observation=observation)
        env = environment(first.rules, parts, first.match.rounds if first.match else 1)
        episodes = (episode for playback in playbacks for episode in playback.episodes())
        return write_minari(dataset_id, episodes, {"env": env, "algorithm_name": agent} | arguments)

    def _check_not_empty(self) -> None:
        if not self:
            raise ValueError("There are no games to make arrays from.")

    def _playbacks(self, games: int, agent: str | None, observation: str) -> Iterator[Playback]:
        size, found = checked_count("games", games, 1, MAX_GAMES), False
        records = self._of_one_table(agent)
        in_matches = bool(self) and layout(self[0].rules, observation=observation).has_scores
        episodes = whole_matches(records) if in_matches else ({i: r} for i, r in enumerate(records))
        while playback := _next_playback(episodes, size, agent, observation):
            found = True
            yield playback
        if in_matches and not found:
            raise ValueError("None of these matches has all its rounds here.")

    def _of_one_table(self, agent: str | None) -> Iterator[GameRecord]:
        """Every record. It raises where the rules change, or at the end if `agent` never played."""
        first, names = None, set[str]()
        for record in self:
            first = first or record
            alike = record.game == first.game and record.options == first.options
            if not alike and record.rules != first.rules:
                raise ValueError(
                    f"Arrays need games of the same rules, but these have {first.rules} and"
                    f" {record.rules}. Choose with records.only(rules)."
                )
            names.update(record.agents or ())
            yield record
        if agent is not None and agent not in names:
            known = ", ".join(map(repr, sorted(names))) or "not named"
            raise ValueError(f"No agent {agent!r} plays in these games. Theirs are {known:.300}.")


@collector_paused()
def _next_playback(
    episodes: Iterator[dict[int, GameRecord]], size: int, agent: str | None, observation: str
) -> Playback | None:
    batch: dict[int, GameRecord] = {}
    for episode in episodes:
        batch |= episode
        if len(batch) >= size:
            break
    return Playback(batch, agent, observation) if batch else None


def read_records(path: str | os.PathLike[str]) -> Records:
    """Read a file of records, of up to 2 GiB: about five million games.

    Every game is played again. Broken JSON, an unknown field or version, an impossible deal, an
    illegal move, or a result that the moves do not give raises `RecordError`, which names the line.
    A last line that was cut short is left out, with a warning.

    The file is UTF-8. A byte-order mark, any line ends and blank lines are fine. A line may have
    65,536 characters and 1,000 actions.
    """
    if (size := user_path(path).stat().st_size) > MAX_FILE_BYTES:
        raise RecordError(
            f"{path} has {size:,} bytes, and read_records takes at most {MAX_FILE_BYTES:,}."
            " Read it in parts with sevens_env.analysis.records.stream_records."
        )
    return Records([line for part in stream_records(path) for line in part._lines])


def stream_records(path: str | os.PathLike[str], games: int = BATCH) -> Iterator[Records]:
    """`read_records` for a file of any size, `games` games at a time."""
    size, numbered = checked_count("games", games, 1, MAX_GAMES), _numbered_lines(path)
    while part := dict(islice(numbered, size)):
        lines = list(part.values())
        for first in range(0, len(lines), AT_ONCE):
            try:
                _check(lines[first : first + AT_ONCE])
            except RecordError as error:
                raise _at_line(path, list(part)[first + error.index], str(error)) from None
        yield Records(lines)


def _numbered_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, bytes]]:
    # Bytes that are not UTF-8 pass through, so that the parser refuses them with their line.
    with user_path(path).open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line.rstrip("\n")) > MAX_LINE:
                raise _at_line(path, number, f"A record may have at most {MAX_LINE:,} characters.")
            # Joining files leaves byte-order marks on later lines too.
            text = line.lstrip("\ufeff").strip().encode(errors="surrogateescape")
            if text and number > 1 and not line.endswith("\n") and is_torn(text):
                reason = "This last record is cut short, and is left out."
                warnings.warn(str(_at_line(path, number, reason)), stacklevel=2)
            elif text:
                yield number, text


def _at_line(path: str | os.PathLike[str], number: int, reason: str) -> RecordError:
    return RecordError(printable(f"{path}, line {number}: {reason}"))


@collector_paused()
def _check(lines: list[bytes]) -> None:
    by_rules: dict[Rules, dict[int, GameRecord]] = {}
    for index, line in enumerate(lines):
        try:
            record = parse_record(line)
        except RecordError as error:
            raise RecordError(str(error), index) from None
        by_rules.setdefault(record.rules, {})[index] = record
    for group in by_rules.values():
        try:
            check_play(list(group.values()))
        except RecordError as error:
            raise RecordError(str(error), list(group)[error.index]) from None

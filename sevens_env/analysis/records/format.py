"""One game as one line of JSON: its fields, their limits, and what is said of a bad line."""

import functools
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from sevens_env.rules import Rules

FORMAT_VERSION = 1
MAX_LINE = 65_536
"""Characters in one record. The longest game takes about 5,000."""
MAX_ACTIONS = 1_000

_EXACT = ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)
_Word = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
_Pair = Annotated[tuple[StrictInt | _Word, StrictInt | _Word], Field(strict=False)]
_OPENING = b'{"version":%d,"game":"' % FORMAT_VERSION


class RecordError(ValueError):
    """A record that cannot be read, or that is not a true account of a game."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index
        """The record's place in its batch."""


class MatchRound(BaseModel):
    """Where a game stands in its match."""

    model_config = _EXACT

    id: str
    round: Annotated[int, Field(ge=1)]
    rounds: int
    points: list[int] | None = None
    """What each seat scored in this round, with any time bonus."""

    @model_validator(mode="after")
    def _within_the_match(self) -> Self:
        if self.round > self.rounds:
            raise ValueError(f"a match of {self.rounds} rounds has no round {self.round}")
        return self


class GameRecord(BaseModel):
    """A finished game. The lists `places`, `rewards` and `agents` go by seat."""

    model_config = _EXACT

    version: int
    game: _Word
    options: dict[str, bool | int | _Word | _Pair | None]
    deal: dict[str, Any] | None = None
    position: dict[str, Any] | None = None
    actions: Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(max_length=MAX_ACTIONS)]
    forfeit: Annotated[bool, Field(strict=False)] = False
    """Whether the seat to move after the last action lost by trying an illegal one."""
    places: list[Annotated[int, Field(ge=1, le=255)]]
    rewards: list[float]
    agents: list[str] | None = None
    match: MatchRound | None = None

    @property
    def rules(self) -> Rules:
        """The rules that the game was played by."""
        return _rules(self.game, **self.options)

    @field_validator("version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this release reads format version {FORMAT_VERSION}, not {version}")
        return version

    @field_validator("forfeit", mode="before")
    @classmethod
    def _absent_is_false(cls, forfeit: object) -> object:
        # A file that has been through a data frame has null and 1.0 in this column.
        return False if forfeit is None else forfeit

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.deal is None) == (self.position is None):
            raise ValueError("a record needs either a deal or a position")
        if "self" in self.options or "game" in self.options:
            raise ValueError(f"{'self' if 'self' in self.options else 'game'!r} is not an option")
        players = self.rules.players
        for name, entries in (
            ("places", self.places),
            ("rewards", self.rewards),
            ("agents", self.agents),
            ("points", self.match and self.match.points),
        ):
            if isinstance(entries, list) and len(entries) != players:
                raise ValueError(f"{name} has {len(entries)} entries for {players} players")
        return self


@functools.lru_cache(maxsize=256, typed=True)
def _rules(game: str, /, **options: Any) -> Rules:
    return Rules(game, **options)


def parse_record(line: bytes) -> GameRecord:
    """Check a line's fields. Whether its moves are legal takes a replay."""
    try:
        return GameRecord.model_validate_json(line)
    except ValidationError as error:
        raise RecordError(describe_fault(error)) from None


def is_torn(line: bytes) -> bool:
    """Whether this is the beginning of a line as a writer makes it, and no more."""
    line = line.rstrip(b"\0")  # a power cut can leave zeros in place of the rest
    if not _OPENING.startswith(line[: len(_OPENING)]):
        return False
    try:
        GameRecord.model_validate_json(line)
    except ValidationError as error:
        return error.errors()[0]["msg"].startswith("Invalid JSON: EOF")
    return False


def describe_fault(error: ValidationError) -> str:
    """The first fault, in one sentence."""
    faults = error.errors(include_url=False)
    # Another version explains every other fault.
    fault = next((fault for fault in faults if fault["loc"] == ("version",)), faults[0])
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if fault["type"] in ("json_invalid", "model_type") and not fault["loc"]:
        message = message.replace("line 1 column", "column")
        return f"{message}. A record is one JSON object on one line, saved as UTF-8."
    field = ".".join(map(str, fault["loc"]))
    return f"{field:.80}: {message:.400}." if field else f"{message:.400}."

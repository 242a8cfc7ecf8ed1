"""The HTTP interface between the page and its tables."""

import mimetypes
import secrets
import sys
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from sevens_env.bots.agent import AgentError
from sevens_env.bots.isolated import FaultError
from sevens_env.engine.seeds import Seed, seed_sequence
from sevens_env.support import printable
from sevens_env.web import hindsight, lobby, page
from sevens_env.web.guard import guard, refusal
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.sitting import NotNowError, Sitting

MAX_TABLES = 200
_FAULTS = {
    "overran": "It took too long.",
    "illegal": "It moved illegally.",
    "exited": "It exited.",
    "crashed": "It crashed.",
}


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class NewTable(_Body):
    """A `Choice`."""

    game: str
    players: int
    opponent: str
    options: dict[str, bool | int | str | list[int] | None] = {}
    strength: float = Field(1.0, ge=0, le=1)


class Change(_Body):
    """A request to change a table, and the version of it that the player was looking at."""

    version: int


class Move(Change):
    """The player's action, and the seconds of thought that went into it."""

    action: int
    seconds: float = 0.0


class Tables:
    """The games in progress. With too many, the one that has lain untouched the longest goes.

    Each has a lock of its own, so that a slow opponent holds up no other game.
    """

    def __init__(self) -> None:
        self._tables: OrderedDict[str, tuple[Sitting, threading.Lock]] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, table: Sitting) -> str:
        """Keep a table under a key that cannot be guessed."""
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._tables[key] = table, threading.Lock()
            oldest = next(iter(self._tables)) if len(self._tables) > MAX_TABLES else None
        if oldest:
            self.remove(oldest)
        return key

    def remove(self, key: str) -> None:
        """Forget a table, if it is still there, and wait for any move that is being made."""
        with self._lock:
            found = self._tables.pop(key, None)
        if found:
            table, in_use = found
            with in_use:
                table.leave()

    @contextmanager
    def at(self, key: str, change: Change | None = None) -> Iterator[Sitting]:
        """Sole use of a table, provided that the `change` was meant for it as it stands."""
        with self._lock:
            if key not in self._tables:
                raise HTTPException(404, "The server no longer has this game. Deal a new one.")
            self._tables.move_to_end(key)
            table, in_use = self._tables[key]
        with in_use:
            if change and change.version != table.version:
                raise NotNowError("The game has moved on: this request was for another turn.")
            yield table


def create_app(roster: Roster, seed: Seed = None) -> FastAPI:
    """The page and its interface. With a `seed`, the same requests get the same deals."""
    # FastAPI's own documentation pages would load scripts from elsewhere.
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    app.exception_handler(ValueError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    tables, seeds = Tables(), seed_sequence(seed)
    run, dealing = secrets.token_hex(8), threading.Lock()

    def state(key: str, table: Sitting, replay: bool = True, status: int = 200) -> Response:
        return JSONResponse({"id": key, **page.state(table, replay)}, status)

    @app.get("/api/menu")
    def menu() -> Response:
        return JSONResponse(lobby.menu(roster) | {"run": run})

    @app.post("/api/offers")
    def offer(wanted: NewTable) -> Response:
        return JSONResponse(lobby.offer(roster, Choice(**wanted.model_dump())))

    @app.post("/api/tables")
    def deal(wanted: NewTable) -> Response:
        choice = Choice(**wanted.model_dump())
        roster.try_out(choice)  # a refused choice must not use up a seed
        with dealing:
            (seed,) = seeds.spawn(1)
        table = Sitting(roster, choice, seed)
        return state(tables.add(table), table, status=201)

    @app.get("/api/tables/{key}")
    def look(key: str) -> Response:
        with tables.at(key) as table:
            return state(key, table, replay=False)

    @app.delete("/api/tables/{key}", status_code=204)
    def leave(key: str) -> None:
        tables.remove(key)

    @app.post("/api/tables/{key}/moves")
    def play(key: str, move: Move) -> Response:
        with tables.at(key, move) as table:
            table.play(move.action, move.seconds)
            return state(key, table)

    @app.post("/api/tables/{key}/rounds")
    def next_round(key: str, change: Change) -> Response:
        with tables.at(key, change) as table:
            table.next_round()
            return state(key, table)

    @app.get("/api/tables/{key}/probabilities")
    def probabilities(key: str) -> Response:
        with tables.at(key) as table:
            moves = [{"action": a, "probability": p} for a, p in table.probabilities().items()]
            return JSONResponse({"version": table.version, "moves": moves})

    @app.get("/api/tables/{key}/review")
    def review(key: str) -> Response:
        with tables.at(key) as table:
            return JSONResponse(page.review(table))

    @app.get("/api/tables/{key}/record")
    def record(key: str) -> Response:
        with tables.at(key) as table:
            saved_as = {"Content-Disposition": f'attachment; filename="{table.choice.game}.jsonl"'}
            return Response(hindsight.record(table), 200, saved_as, "application/jsonl")

    # Windows may map .js to text/plain, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _refuse(request: Request, error: ValueError) -> Response:
    if isinstance(error, AgentError):
        # The details can name the opponent's cards, so they stay off the page.
        summary, details = error.summary, str(error)
        if isinstance(cause := error.__cause__, FaultError):
            details = f"{summary} {cause.fault}"
            summary += f" {_FAULTS.get(cause.fault.kind, 'It raised an error.')}"
        print(printable(details, keep_lines=True), file=sys.stderr)
        return refusal(500, printable(f"{summary} The server's terminal has the details."))
    return refusal(409 if isinstance(error, NotNowError) else 422, printable(str(error)))


def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return refusal(422, printable(f"Malformed request. {'; '.join(faults)}."))

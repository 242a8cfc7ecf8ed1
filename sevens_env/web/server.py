"""Running the browser table on this machine."""

import contextlib
import os
import socket
import threading
import webbrowser
from types import FrameType

import numpy as np
import uvicorn

from sevens_env.engine.seeds import Seed
from sevens_env.web import lobby, page
from sevens_env.web.app import create_app
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.sitting import Sitting

HOST = "127.0.0.1"


def warm_up(roster: Roster) -> None:
    """Load the kernels and bots by playing a game, so that no move has to wait for them."""
    lobby.offer(roster, roster.start)
    # The command line's options may be ones that these bots cannot play with.
    standard = Roster()
    for players, opponent in ((2, "hard"), (2, "trained"), (3, "trained"), (2, "perfect")):
        table = Sitting(standard, Choice("bieqi", players, opponent), np.random.SeedSequence(0))
        while not table.over:
            page.state(table, replay=True)
            table.play(table.view.legal[0])
        page.review(table)
    advised_by_hard = Choice("bieqi", 2, "hard", {"suits": 1})
    Sitting(standard, advised_by_hard, np.random.SeedSequence(0)).probabilities()


class Server(uvicorn.Server):
    """The table's server, to `run` on sockets that are listening."""

    def __init__(self, roster: Roster, seed: Seed) -> None:
        # Uvicorn's own `log_config` would close every logging handler of the process.
        app = create_app(roster, seed)
        super().__init__(uvicorn.Config(app, log_config=None, log_level="warning", ws="none"))
        self._roster = roster

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """The server waits for the answers that it owes, so a bot that loops must end first."""
        super().handle_exit(sig, frame)
        self._roster.close()


def open_in_browser(address: str) -> None:
    """Open the page without waiting: some browsers do not return until they have it."""
    threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


def serve(roster: Roster, port: int, open_browser: bool, seed: Seed = None) -> None:
    """Serve the table until interrupted. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise OSError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."
            " Choose another with --port, or let --port 0 find a free one."
        ) from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        # Or else an answer's body can wait 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print("Setting the table. The first time, this compiles the rules.", flush=True)
        warm_up(roster)
        server = Server(roster, seed)
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"Play at {address} (Ctrl+C stops the server)", flush=True)
        if open_browser:
            open_in_browser(address)
        server.run([listener])

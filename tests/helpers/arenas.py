"""What the tests of contests and of kept games share."""

import sys
from pathlib import Path

LOWEST = "def bot(observation, mask):\n    return int(mask.argmax())\n"
COMMAND = [
    sys.executable,
    "-c",
    # A shell makes its background jobs ignore Ctrl-C.
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
    "from sevens_env.cli.main import main; main()",
    "arena",
]


def write(files):
    """Write ``{path: code}`` below the working folder, and name a bot in each file."""
    for name, code in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code, "utf-8")
    return [f"{name}:bot" for name in files]


def at_fault(line, when="True"):
    """`LOWEST`, whose line 4 runs this when the condition holds."""
    head = "import os, sys, time\ndef bot(observation, mask):\n"
    return f"{head}    if {when}:\n        {line}\n    return int(mask.argmax())\n"


def figures(results):
    """All that does not depend on the clock."""
    data = results.to_dict() | {"move_seconds": None}
    for agent in data["agents"]:
        del agent["seconds_per_move"]
    return data

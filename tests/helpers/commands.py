"""Running the `sevens` command."""

import shlex
import sys

from typer.testing import CliRunner

from sevens_env.cli.main import app

SEVENS = [sys.executable, "-c", "from sevens_env.cli.main import main; main()"]


def sevens(*words):
    """What a command prints in this process. It must succeed."""
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def output_of(line):
    """All that a command prints in this process, though it may be interrupted."""
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False).output

"""Running a command line: on any terminal, and with one message for a user's mistake."""

import io
import os
import sys
from collections.abc import Callable

import typer

from sevens_env.support import STAND_INS, describe_exit, printable


def run_command(app: Callable[[], object]) -> None:
    """Run a Typer app. A mistake gives one message and status 1, without a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=STAND_INS)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    try:
        try:
            app()
        finally:
            _flush()
    except SystemExit as ended:
        # Typer ends a command that went well by catching its own `Exit`.
        if ended.code or isinstance(ended.__context__, typer.Exit):
            raise
        sys.exit(f"Error: Code that this command ran {printable(describe_exit(ended))}")
    except BrokenPipeError:
        sys.exit(1)
    except (ValueError, TypeError, OSError, ModuleNotFoundError, MemoryError) as error:
        sys.exit(f"Error: {printable(_in_words(error), keep_lines=True)}")


def _flush() -> None:
    """Meet a closed pipe or a full disk now, and not once more when Python exits."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _in_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"There is not enough memory for this. {error}".strip()
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)

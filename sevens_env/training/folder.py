"""A run's folder: claiming it, replacing an earlier run in it, and its checkpoint."""

import io
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import torch

from sevens_env.support import atomic_path

BOT, CHECKPOINT, CURVE, LOGS = "bot.onnx", "checkpoint.pt", "curve.png", "tensorboard"
RUN_FILES = BOT, CHECKPOINT, CURVE, LOGS
REPLACEMENT = ".replacement"
"""Where a run trains until it is finished, if it is to replace an earlier one."""
_CHECKPOINT_VERSION = 2


def seed_folders(folder: Path) -> dict[int, Path]:
    """The folders of a run of several seeds, the lowest seed first."""
    named = {path.name.removeprefix("seed-"): path for path in folder.glob("seed-*/")}
    return dict(sorted((int(seed), path) for seed, path in named.items() if seed.isdecimal()))


def checkpoints(folder: Path) -> list[Path]:
    """The folder's own checkpoint, or those of its seeds."""
    return [path for path in _run_files(folder) if path.name == CHECKPOINT]


def _run_files(folder: Path) -> list[Path]:
    runs = folder, *seed_folders(folder).values()
    return [run / name for run in runs for name in RUN_FILES if os.path.lexists(run / name)]


def latest(out: Path) -> Path:
    """The folder of the run that was started last in `out`."""
    return out / REPLACEMENT if checkpoints(out / REPLACEMENT) else out


@contextmanager
def workplace(out: Path, resume: bool, overwrite: bool) -> Iterator[Path]:
    """Claim `out`, and give the folder to train in.

    An earlier run stays whole until the block has finished the one that replaces it.
    """
    with claimed(out):
        earlier = _run_files(out) or checkpoints(out / REPLACEMENT)
        if earlier and not (resume or overwrite):
            found = ", ".join(dict.fromkeys(path.relative_to(out).parts[0] for path in earlier))
            raise FileExistsError(
                f"{out} holds an earlier run ({found}). Choose another folder, carry the"
                " run on with --resume, or replace it with --overwrite."
            )
        if overwrite and (out / REPLACEMENT).exists():
            shutil.rmtree(out / REPLACEMENT)
        folder = out / REPLACEMENT if earlier and overwrite else latest(out)
        folder.mkdir(exist_ok=True)
        yield folder
        if folder != out:
            _replace(out, folder)


def _replace(out: Path, finished: Path) -> None:
    # The new run is copied, not moved, so that resuming completes a change that was cut short.
    for folder in seed_folders(out).values():
        with claimed(folder):
            _clear(folder)
        (folder / ".lock").unlink(missing_ok=True)
        with suppress(OSError):  # it holds files of the user's
            folder.rmdir()
    _clear(out)
    for folder in (finished, *seed_folders(finished).values()):
        unpack(packed(folder), out / folder.relative_to(finished))
    shutil.rmtree(finished)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs. The system lets go if this process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise FileExistsError(f"Another run is training in {folder} right now.") from None
    with lock:
        for left_by_a_kill in folder.glob(".partial-*"):
            left_by_a_kill.unlink()
        yield


def _clear(folder: Path) -> None:
    """Remove an earlier run, and nothing else."""
    for name in (BOT, CHECKPOINT, CURVE):
        (folder / name).unlink(missing_ok=True)
    if (folder / LOGS).exists():
        shutil.rmtree(folder / LOGS)


def write_checkpoint(folder: Path, state: dict[str, Any]) -> None:
    """Replace the checkpoint in one step."""
    # Through memory, so that a full disk raises an OSError rather than torch's own error.
    data = io.BytesIO()
    torch.save({"version": _CHECKPOINT_VERSION, **state}, data)
    with atomic_path(folder / CHECKPOINT) as partial:
        partial.write_bytes(data.getbuffer())


def read_checkpoint(folder: Path) -> dict[str, Any]:
    """The state that was written last. Loading it runs no code."""
    path = folder / CHECKPOINT
    if not path.is_file():
        advice = " For a run of several seeds, give --seeds." * bool(seed_folders(folder))
        raise FileNotFoundError(
            f"There is no run to resume in {folder}: it has no {CHECKPOINT}.{advice}"
        )
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        # torch ignores the archive's checksums, and would train on from altered weights.
        with zipfile.ZipFile(path) as archive:
            if archive.testzip() is None and state["version"] in (1, _CHECKPOINT_VERSION):
                return state
    except Exception:  # torch raises many kinds of error for a damaged file
        pass
    raise ValueError(
        f"{path} is damaged, or is not a checkpoint of this release. Start again with --overwrite,"
        " or in another folder."
    )


def packed(folder: Path) -> dict[str, bytes]:
    """A run's files by relative name, for another machine."""
    paths = [folder / name for name in RUN_FILES] + sorted((folder / LOGS).glob("*"))
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if p.is_file()}


def unpack(files: dict[str, bytes], folder: Path) -> None:
    """Write what `packed` read."""
    for name, data in files.items():
        with atomic_path(folder / name) as partial:
            partial.write_bytes(data)

"""New virtual environments outside the checkout, each made once."""

import contextlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
# Anything that would let a new environment lean on this one, or on its compiled kernels.
INHERITED = ("PYTHON", "NUMBA_", "VIRTUAL_ENV", "XDG_CACHE_HOME", "GIT_")
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(INHERITED)}


def succeed(*command, cwd, typed="", env=CLEAN):
    result = attempt(*command, cwd=cwd, typed=typed, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def attempt(*command, cwd, typed="", env=CLEAN):
    return subprocess.run(
        command, cwd=cwd, env=env, input=typed, capture_output=True, encoding="utf-8", timeout=900
    )


class Install:
    """An environment with one requirement, and a user who works in a folder of their own."""

    def __init__(self, root, requirement):
        self.venv, self.home, self.folder = root / "venv", root / "home", root / "mes expériences"
        self.home.mkdir()
        self.folder.mkdir()
        self.prefix = []
        venv.create(self.venv, symlinks=True)
        pip = sys.executable, "-m", "pip", "--python", self.venv / "bin/python"
        pins = "--constraint", CHECKOUT / "constraints.txt"
        succeed(*pip, "install", "--quiet", "--no-compile", *pins, requirement, cwd=root)
        (self.package,) = self.venv.glob("lib/*/site-packages/sevens_env")
        self.env = CLEAN | {"HOME": str(self.home), "ORT_DISABLE_TELEMETRY": "1"}

    def command(self, program, *words):
        return [*self.prefix, self.venv / "bin" / program, *words]

    def succeed(self, *words, typed=""):
        return succeed(*self.command(*words), cwd=self.folder, env=self.env, typed=typed)

    def attempt(self, *words):
        return attempt(*self.command(*words), cwd=self.folder, env=self.env)

    @contextlib.contextmanager
    def read_only(self, *folders):
        """Make these folders unwritable for the commands that run meanwhile, root's included."""
        succeed("chmod", "-R", "a-w", *folders, cwd=self.folder)
        if os.geteuid() == 0:
            self.prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        try:
            for folder in folders:
                write = "import sys; open(sys.argv[1], 'w')"
                assert "PermissionError" in self.attempt("python", "-c", write, folder / "x").stderr
            yield
        finally:
            self.prefix = []
            succeed("chmod", "-R", "u+w", *folders, cwd=self.folder)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A new repository of the tracked files as they stand, so that edits need no commit."""
    root = tmp_path_factory.mktemp("repository")
    for name in succeed("git", "ls-files", "-z", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, root / name)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for words in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        succeed(*git, *words, cwd=root)
    return root


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    out = tmp_path_factory.mktemp("wheel")
    succeed(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", repository, cwd=out)
    (built,) = out.glob("*.whl")
    return built


def installed(tmp_path_factory, requirement):
    root = tmp_path_factory.mktemp("install")
    try:
        yield Install(root, requirement)
    finally:
        shutil.rmtree(root)  # pytest would keep it, and torch is large


@pytest.fixture(scope="session")
def core(wheel, tmp_path_factory):
    """The wheel, with no extra."""
    yield from installed(tmp_path_factory, wheel)


@pytest.fixture(scope="session")
def full(repository, tmp_path_factory):
    """The extras for training and playing, from a git URL."""
    url = repository.as_uri().replace("file://", "git+file://localhost")  # older pips need a host
    yield from installed(tmp_path_factory, f"sevens-env[train,play] @ {url}")

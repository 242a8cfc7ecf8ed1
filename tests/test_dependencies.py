"""Each library that a file imports is declared: in the core, or in that file's extra."""

import ast
import re
import sys
import tomllib
from fnmatch import fnmatch
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
PACKAGE = CHECKOUT / "sevens_env"
IMPORTED_AS = {"pillow": "PIL", "protobuf": "google", "open-spiel": "pyspiel"}
FILES_OF_EXTRAS = {
    "train": ["training/*", "*/sb3*.py", "bots/torch_*.py", "*/records/torch_dataset.py"],
    "play": ["web/app.py", "web/guard.py", "web/server.py"],
    "plot": ["tournament/files.py", "tournament/lettering.py"],
    "minari": ["*/records/minari_export.py", "*/records/__init__.py"],
    "open-spiel": ["envs/open_spiel*.py"],
    "ray": ["tournament/cluster.py"],
}


def import_names(requirements):
    names = (re.match(r"[\w-]+", requirement)[0] for requirement in requirements)
    return {IMPORTED_AS.get(name, name.replace("-", "_")) for name in names}


def libraries_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_import_is_declared_where_it_is_needed():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    core, used = import_names(project["dependencies"]), set()
    for file in PACKAGE.rglob("*.py"):
        name, declared = file.relative_to(PACKAGE).as_posix(), set(core)
        for extra, patterns in FILES_OF_EXTRAS.items():
            if any(fnmatch(name, pattern) for pattern in patterns):
                declared |= import_names(project["optional-dependencies"][extra])
        libraries = set(libraries_of(file)) - sys.stdlib_module_names - {"sevens_env"}
        assert libraries <= declared, name
        used |= libraries
    assert core <= used

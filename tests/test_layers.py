"""The package's shape: no circle of imports, private rows, and every public name listed."""

import graphlib
import re
from pathlib import Path

import grimp

import sevens_env as se

PACKAGE = Path(se.__file__).parent


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("sevens_env", cache_dir=None)
    # The top file only lists names for a type checker: it imports them on first use.
    imports = {
        m: graph.find_modules_directly_imported_by(m) for m in graph.modules - {"sevens_env"}
    }
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) >= len(imports)


def files_with(pattern):
    found = (file for file in PACKAGE.rglob("*.py") if re.search(pattern, file.read_text("utf-8")))
    return {file.relative_to(PACKAGE).parts[0] for file in found}


def test_only_the_engine_and_play_touch_rows_of_state():
    assert files_with(r"\bgame_at\b|games?\.rows\b|with_rows|_WORD\b") == {
        "backend",
        "engine",
        "play",
    }


def test_the_package_patches_with_no_mocks():
    assert not files_with("unittest")


def test_every_public_name_is_listed():
    assert {name for name in dir(se) if not name.startswith("_")} == set(se.__all__)
    assert {"Engine", "Rules", "arena", "train"} <= set(se.__all__)

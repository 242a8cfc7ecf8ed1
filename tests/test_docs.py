"""The README and the manual: their code runs, and their links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

import sevens_env as se
from sevens_env.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "agents/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n+)?```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def runnable_blocks(page):
    text = page.read_text(encoding="utf-8")
    # Blank lines in front keep a traceback's line numbers those of the page.
    found = (block for block in BLOCK.finditer(text) if not block[1])
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in found]


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if runnable_blocks(page)], ids=page_name)
def test_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in runnable_blocks(page):
        exec(compile(block, str(page), "exec"), names)


def test_the_readme_has_code_to_run():
    assert runnable_blocks(ROOT / "README.md")


def test_the_parts_of_an_observation_are_those_of_the_schema():
    page = (ROOT / "docs/observations.md").read_text(encoding="utf-8")
    assert runpy.run_path(ROOT / "docs/parts.py")["with_tables"](page) == page
    assert "| `hand` | 52 | all |" in page


def test_the_picture_of_an_observation_is_that_of_the_layout():
    script = runpy.run_path(ROOT / "docs/parts.py")
    drawn = script["PICTURE"].read_text(encoding="utf-8")
    assert script["picture"]() == drawn
    assert all(f">{name}" in drawn for name in se.layout("bieqi").parts)


def test_the_reference_has_every_public_name_and_command():
    script = runpy.run_path(ROOT / "docs/reference.py")
    entries = re.findall(r":: sevens_env\.(\S+)", script["python_reference"]())
    assert set(se.__all__) <= set(entries)
    assert {"Results", "Standing", "Turn", "Records"} <= {name.split(".")[-1] for name in entries}
    commands = script["command_reference"]()
    for command in app.registered_commands:
        assert f"Usage: sevens {command.callback.__name__} " in commands


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_examples_use_public_names(page):
    text = page.read_text(encoding="utf-8")
    assert not re.findall(r"(?:from|import) sevens_env\.\w+", text)
    assert set(re.findall(r"\bse\.(\w+)", text)) <= set(se.__all__)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link

"""Writes the tables of observations.md from the schema: `python docs/parts.py`."""

import re
from pathlib import Path

import sevens_env as se
from sevens_env.engine.observation import schema

PAGE = Path(__file__).with_name("observations.md")


def row(part: schema.Declaration) -> str:
    """A part's line, with the games that have it by default."""
    games = {game: bool(part.only_if(se.Rules(game))) for game in se.GAMES}
    having, lacking = ([f"`{g}`" for g in games if games[g] is has] for has in (True, False))
    where = (
        "all" if not lacking else f"not {lacking[0]}" if len(lacking) == 1 else ", ".join(having)
    )
    shape = " × ".join(["P"] * part.each_seat + [*map(str, part.form.value[1])]) or "1"
    if part in schema.MATCH_SCORES:
        where = "`match`"
    return f"| `{part.name}` | {shape} | {where} | {part.meaning} |\n"


def with_tables(page: str) -> str:
    """The page, with a fresh table under each of its marks."""
    head = "| Part | Shape | Games | Meaning |\n|---|---|---|---|\n"
    return re.sub(
        r"(<!-- parts: (\w+) -->\n)(\n(\|.*\n)+)?",
        lambda mark: f"{mark[1]}\n{head}{''.join(map(row, getattr(schema, mark[2])))}",
        page,
    )


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")

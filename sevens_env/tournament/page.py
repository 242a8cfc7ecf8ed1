"""The figures as one web page, which needs no other file and runs no script."""

from collections.abc import Iterable, Sequence
from html import escape
from string import Template

from sevens_env.support import atomic_path, printable, user_path
from sevens_env.tournament.figures import Figures, Pairing, Standing
from sevens_env.tournament.files import File
from sevens_env.tournament.tables import Sheet, comparisons, forfeits, interval, standings

_PAGE = Template("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>$game: standings</title>
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
h1, h2 { margin: 1.8rem 0 .2rem; line-height: 1.2 }
p { margin: .2rem 0 .7rem; max-width: 50rem; opacity: .75; overflow-wrap: anywhere }
.wide { overflow-x: auto; margin-bottom: 1.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap }
tr { border-bottom: 1px solid #8884 }
.text { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 11rem }
tbody th { font-weight: 500 }
.scale { position: relative; width: 13rem; height: 1rem;
  background: linear-gradient(#888, #888) var(--zero) / 1px 100% no-repeat }
.scale i { position: absolute; top: .35rem; height: .3rem; background: #3b82c488 }
.scale b { position: absolute; top: .2rem; width: .6rem; height: .6rem; margin-left: -.3rem;
  border-radius: 50%; background: #2f74b5 }
.grid { font-size: .8rem }
.grid th, .grid td { padding: .2rem .3rem; text-align: center }
.grid .text { position: sticky; left: 0; text-align: left; background: Canvas }
</style>
</head>
<body>
<h1>$game</h1>
<p>$title</p>
$sections
<p>Played with sevens-env $version. Each deal is played from every seat, and counts as one sample.
Where two agents' intervals overlap widely, their order may be luck.</p>
</body>
</html>
""")


def write_html(results: Figures, path: File) -> None:
    """The standings, the grid of pairings, any candidates, and a contest's forfeits."""
    ranked = results.ranked
    sections = [_standings(results, ranked), _grid(results, ranked)]
    sections += map(_section, [*comparisons(results), *forfeits(results)])
    if results.move_seconds and not forfeits(results):
        sections.append("<h2>Forfeits</h2>\n<p>No game was forfeited.</p>")
    page = _PAGE.substitute(
        game=_text(results.rules["game"]),
        title=_text(results.title),
        sections="\n".join(sections),
        version=_text(results.versions["sevens-env"]),
    )
    with atomic_path(user_path(path)) as partial:
        partial.write_text(page, "utf-8")


def _text(words: str) -> str:
    return escape(printable(words))


def _cell(content: str, tag: str = "td", is_text: bool = False) -> str:
    if is_text:
        return f'<{tag} class="text"><bdi>{content}</bdi></{tag}>'
    return f"<{tag}>{content}</{tag}>"


def _table(heading: str, note: str, head: str, rows: Iterable[str], kind: str = "") -> str:
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f"<h2>{_text(heading)}</h2>\n<p>{_text(note)}</p>\n"
        f'<div class="wide {kind}"><table>\n<thead><tr>{head}</tr></thead>\n'
        f"<tbody>\n{body}\n</tbody></table></div>"
    )


def _cells(sheet: Sheet) -> tuple[str, list[str]]:
    """The row of headings, and the other rows."""

    def row_of(texts: Iterable[str], tag: str) -> str:
        pairs = zip(sheet.columns, texts, strict=True)
        return "".join(_cell(_text(text), tag, key in sheet.texts) for key, text in pairs)

    rows = [row_of((row[key] for key in sheet.columns), "td") for row in sheet.rows]
    return row_of(sheet.columns, "th"), rows


def _section(sheet: Sheet) -> str:
    return _table(sheet.heading, "", *_cells(sheet))


def _standings(results: Figures, ranked: Sequence[Standing]) -> str:
    sheet = standings(results, with_firsts=True)
    head, rows = _cells(sheet)
    least, most = min(0, *(a.low for a in ranked)), max(0, *(a.high for a in ranked))

    def across(reward: float) -> str:
        return f"{(reward - least) / (most - least):.1%}"

    for at, agent in enumerate(ranked):
        place = 1 + sum(other.mean > agent.mean + 1e-12 for other in ranked)
        bar = f'<i style="left:{across(agent.low)};width:{across(least + agent.high - agent.low)}">'
        dot = f'<b style="left:{across(agent.mean)}">'
        scale = f'<div class="scale" style="--zero:{across(0)}">{bar}</i>{dot}</b></div>'
        rows[at] = _cell(str(place), "th") + rows[at] + _cell(scale)
    return _table("Standings", f"{sheet.heading}.", _cell("#", "th") + head + _cell("", "th"), rows)


def _grid(results: Figures, ranked: Sequence[Standing]) -> str:
    if not results.pairings:
        return ""
    found = {(pairing.name, pairing.opponent): pairing for pairing in results.pairings}
    numbers = {agent.name: str(at) for at, agent in enumerate(ranked, 1)}
    columns = {baseline["name"]: baseline["name"] for baseline in results.baselines} or numbers
    head = "".join(f'<th title="{_text(name)}">{_text(columns[name])}</th>' for name in columns)
    rows = (
        _cell(f"{numbers[name]}. {_text(name)}", "th", is_text=True)
        + "".join(_square(found.get((name, opponent))) for opponent in columns)
        for name in numbers
    )
    note = (
        "The mean reward of each row's agent, alone against copies of the column's."
        " Point at a figure for its 95% interval."
    )
    return _table("Pairings", note, _cell("", "th", is_text=True) + head, rows, "grid")


def _square(pairing: Pairing | None) -> str:
    if pairing is None:
        return "<td></td>"
    colour = f"{'#3b82c4' if pairing.mean > 0 else '#e07b39'}{round(190 * abs(pairing.mean)):02x}"
    about = f"against {_text(pairing.opponent)}: {interval(pairing.low, pairing.high)}"
    return f'<td style="background:{colour}" title="{about}">{pairing.mean:+z.2f}</td>'

"""``sevens train``."""

import dataclasses
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from sevens_env.cli.arena import Ray
from sevens_env.cli.options import Game, GameOptions, Players, rules_from
from sevens_env.support import printable

DEFAULT_SECONDS = 60.0
NAMED_OPPONENT_WEIGHT = 0.5
"""The weight that the opponents named on the command line share, beside the league's own 1."""

_OPPONENT = (
    "An agent to add to the league. It may be repeated, and those named share a third of the deals."
    " A slow agent, such as search, slows training as much."
)
_SEEDS = "Train this many seeds from --seed up, into DIR/seed-K, and compare them in the arena."
_DEVICE = "Where torch runs the networks. The games stay on the CPU. Only cpu has been tested."

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The run's folder. [default: a new one under runs/]"),
]
Seconds = Annotated[
    float | None, typer.Option(help=f"Train for this long. [default: {DEFAULT_SECONDS:.0f}]")
]
Steps = Annotated[
    int | None, typer.Option(min=1, help="Train for this many decisions, so that a seed repeats.")
]
Init = Annotated[
    str | None,
    typer.Option(metavar="AGENT", help="Start from trained, or from a bot file of this command."),
]
Device = Annotated[str, typer.Option(help=_DEVICE)]
Threads = Annotated[
    int | None, typer.Option(help="The most threads to use. [default: one for each core]")
]
Deals = Annotated[int, typer.Option(min=1, max=10**8, help="The deals of the closing results.")]
Resume = Annotated[bool, typer.Option("--resume", help="Carry on the run in DIR.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an earlier run in DIR, once this one is done.")
]


def train(
    context: typer.Context,
    game: Game,
    out: Out = None,
    seconds: Seconds = None,
    steps: Steps = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The run's seed. [default: 0]")] = None,
    players: Players = None,
    options: GameOptions = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help=_OPPONENT),
    ] = None,
    all_tables: Annotated[
        bool,
        typer.Option("--all-tables", help="Train one bot for every player count and option."),
    ] = False,
    init: Init = None,
    device: Device = "cpu",
    threads: Threads = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, max=100, help=_SEEDS),
    ] = None,
    ray: Ray = None,
    deals: Deals = 4000,
) -> None:
    """Train a bot by league self-play, and write DIR/bot.onnx."""
    from sevens_env.bots import coverage
    from sevens_env.training.recipe import Recipe

    rules = rules_from(game, players, options)
    recipe = Recipe(**budget(seconds, steps))
    if ray is not None and seeds is None:
        raise ValueError("--ray shares seeds among a cluster's workers: give --seeds too.")

    from sevens_env.training import run  # first, since it names a missing extra

    # isort: split
    from sevens_env.training import display, folder, many_seeds

    out = run.run_folder(out, rules.game, resume, overwrite)
    if resume:
        resumed = many_seeds.first_run(out, seed) if seeds else folder.latest(out)
        saved_rules, saved, saved_seed = run.saved_run(resumed)
        if players is None and not options and saved_rules.game == rules.game:
            rules = saved_rules
        seed = saved_seed if seed is None else seed
        unchanged = seconds is None and steps is None
        recipe = saved if unchanged else dataclasses.replace(saved, **budget(seconds, steps))
    if opponent:
        league = dict(Recipe(steps=1).opponents)
        for name in opponent:
            league[name] = league.get(name, 0) + NAMED_OPPONENT_WEIGHT / len(opponent)
        recipe = dataclasses.replace(recipe, opponents=league)
    if init is not None:
        recipe = dataclasses.replace(recipe, init=init)
    if all_tables:
        recipe = dataclasses.replace(recipe, tables=coverage.all_tables(rules))

    seed = seed or 0
    with resumable("sevens train", context, out, seed=seed):
        if seeds is None:
            how: dict[str, Any] = {"resume": resume, "overwrite": overwrite, "threads": threads}
            made = run.train(rules, recipe, out, seed=seed, device=device, **how)
        else:
            chosen = range(seed, seed + seeds)
            bots = many_seeds.train_seeds(
                rules, recipe, out, chosen, device, resume, overwrite, ray, threads
            )
    if seeds is None:
        print(printable(str(made)))
        display.show_results(made.bot, rules, deals, seed)
    else:
        many_seeds.show_results(bots, rules, deals, seed, ray)


def budget(seconds: float | None, steps: int | None) -> dict[str, Any]:
    """The budget as a `Recipe` takes it."""
    nothing_given = seconds is None and steps is None
    return {"seconds": DEFAULT_SECONDS if nothing_given else seconds, "steps": steps}


@contextmanager
def resumable(program: str, context: typer.Context, out: Path, **settled: object) -> Iterator[None]:
    """On Ctrl-C, say how to carry on, and exit as an interrupted program does.

    `settled` has the values of any arguments that the command has worked out for itself.
    """
    from sevens_env.training.folder import checkpoints, latest

    def saved() -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in checkpoints(latest(out))}

    # An earlier run's checkpoint is none to carry this one on from.
    earlier = set() if context.params["resume"] else saved()
    try:
        yield
    except KeyboardInterrupt:
        advice = ""
        if saved() - earlier:
            given = context.params | settled | {"out": out, "resume": True, "overwrite": False}
            advice = " The earlier run stays until this one is done." * (latest(out) != out)
            advice += f" To carry on: {program} {_command_line(context, given)}"
        print(printable(f"Interrupted.{advice}"), file=sys.stderr)
        raise typer.Exit(130) from None


def _command_line(context: typer.Context, given: dict[str, Any]) -> str:
    """Every argument that is not at its default, so that none can be forgotten."""
    words = []
    for parameter in context.command.params:
        value, flag = given[str(parameter.name)], parameter.opts[0]
        if parameter.param_type_name == "argument":
            words.append(value)
        elif value is True:
            words.append(flag)
        elif value != parameter.default:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flag, each]
    return shlex.join(map(str, words))

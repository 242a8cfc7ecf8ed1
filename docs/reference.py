"""The site's reference, as Markdown: every public name and every command."""

import inspect
import pkgutil
import re
from collections.abc import Iterator

import typer

import sevens_env as se
from sevens_env.cli.main import app

# Users meet these too, but no public signature names them.
UNNAMED_TYPES = [
    "sevens_env.envs.single.SevensEnv",
    "sevens_env.envs.vector.SevensVectorEnv",
    "sevens_env.envs.base.BaseEnv",
    "sevens_env.bots.files.FileAgent",
    "sevens_env.analysis.records.format.GameRecord",
    "sevens_env.analysis.records.torch_dataset.MoveDataset",
    "sevens_env.analysis.records.torch_dataset.Moves",
]
CONSTANTS = {
    "sevens_env.GAMES": "The names of the games.",
    "sevens_env.PASS": "The action that passes.",
}
# Members that only the package's other layers call.
INTERNAL = {
    "Engine": "description run selection checked_moves view_of per_game fields per_seat"
    " logs copy_games followed_by with_rows",
    "FileAgent": "best",
    "Layout": "words",
    "Mistake": "duel",
    "Rules": "preset ranking",
    "SevensVectorEnv": "play facts",
}


def path_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def members(kind: type) -> dict[str, object]:
    """A class's public members, those from its bases in the package too, and its fields' types."""
    found: dict[str, object] = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("sevens_env"):
            found |= vars(base) | inspect.get_annotations(base)
    hidden = ["metadata", "model_config", *INTERNAL.get(kind.__name__, "").split()]
    return {name: it for name, it in found.items() if name[0] != "_" and name not in hidden}


def types_from(thing: object) -> Iterator[type]:
    """The package's classes that a function returns, or that the members of a class give."""
    for member in members(thing).values() if inspect.isclass(thing) else [thing]:
        member = getattr(member, "fget", getattr(member, "func", member))
        if inspect.isroutine(member):
            member = getattr(member, "__annotations__", {}).get("return")
        for path in re.findall(r"sevens_env(?:\.\w+)+", str(member)):
            yield pkgutil.resolve_name(path)


def result_types() -> list[type]:
    """The classes that the public names lead to, and that have no public name themselves."""
    public = [it for name in se.__all__ if callable(it := getattr(se, name))]
    reached = [*public, *map(pkgutil.resolve_name, UNNAMED_TYPES)]
    for thing in reached:  # it grows as we go
        reached += [kind for kind in dict.fromkeys(types_from(thing)) if kind not in reached]
    return sorted(reached[len(public) :], key=lambda kind: kind.__name__)


def entry(path: str, thing: object) -> str:
    """The autodoc directive for one name."""
    if not inspect.isclass(thing):
        if callable(thing):
            return f".. autofunction:: {path}\n"
        return f".. py:data:: {path}\n   :value: {thing!r}\n\n   {CONSTANTS[path]}\n"
    if not (names := members(thing)):
        return f".. autoclass:: {path}\n   :show-inheritance:\n"
    return f".. autoclass:: {path}\n   :members: {', '.join(names)}\n   :undoc-members:\n"


def python_reference() -> str:
    """`se.__all__` by kind, and then the types that those names return."""
    sections: dict[str, list[str]] = {"Functions": [], "Classes": [], "Constants": []}
    for name in sorted(se.__all__, key=str.lower):
        thing = getattr(se, name)
        kind = (
            "Classes" if inspect.isclass(thing) else "Functions" if callable(thing) else "Constants"
        )
        sections[kind].append(entry(f"sevens_env.{name}", thing))
    sections["Results and environments"] = [entry(path_of(kind), kind) for kind in result_types()]
    return "".join(
        f"\n## {title}\n\n```{{eval-rst}}\n" + "\n".join(entries) + "```\n"
        for title, entries in sections.items()
    )


def command_reference() -> str:
    """The `--help` of each command."""
    sevens = typer.main.get_command(app)
    root = sevens.make_context("sevens", [], resilient_parsing=True, terminal_width=84)
    pages = {
        name: command.get_help(command.context_class(command, root, name))
        for name, command in sevens.commands.items()
    }
    return "".join(f"\n## sevens {name}\n\n```text\n{page}\n```\n" for name, page in pages.items())

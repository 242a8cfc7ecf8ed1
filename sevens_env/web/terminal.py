"""The table in a terminal: the text rendering and a prompt."""

import shlex
import time
from pathlib import Path

from sevens_env.actions import action_id, action_name
from sevens_env.cards import SPECIAL
from sevens_env.engine.seeds import Seed, seed_sequence
from sevens_env.envs.rendering.scene import read_scene
from sevens_env.envs.rendering.text import scene_text
from sevens_env.support import atomic_path, printable, user_path
from sevens_env.web import hindsight
from sevens_env.web.endings import ending
from sevens_env.web.hinting import legal_moves, open_places
from sevens_env.web.lessons import lessons
from sevens_env.web.roster import Roster
from sevens_env.web.sitting import Sitting

_ON_A_TURN = "Type a card such as 6S or 10h, or: pass, bot, rules, quit."
_AT_THE_END = "Type again, review, save FILE or quit."


def play_in_terminal(roster: Roster, seed: Seed = None) -> None:
    """Play the roster's starting choice, game after game, until the player leaves."""
    seeds = seed_sequence(seed)
    try:
        while True:
            table = Sitting(roster, roster.start, seeds.spawn(1)[0], seat_numbers=True)
            opponent = table.opponent.at(table.choice.strength)
            print(f"You are Seat {table.seat}, against {opponent}. {_ON_A_TURN}")
            _play(table)
            _look_back(table)
    except (EOFError, KeyboardInterrupt):
        print()


def _ask(prompt: str) -> str:
    answer = input(prompt).strip()
    if answer.lower() in ("q", "quit", "exit"):
        raise EOFError
    return answer


def _play(table: Sitting) -> None:
    while True:
        news = [
            f"{number}. {' '.join(frame.narrated.lines)}"
            for number, frame in enumerate(table.frames[table.seen_before :], table.seen_before + 1)
        ]
        scene = read_scene(table.games, 0, table.seat)
        scene = scene._replace(playable=list(open_places(table.view)))
        print(*news, "", scene_text(scene), sep="\n")
        if table.rounds:
            scores = zip(table.narrator.names, table.totals, table.bonuses, strict=True)
            totals = " · ".join(f"{name} {total} (bonus {bonus})" for name, total, bonus in scores)
            print(f"Round {table.round} of {table.rounds}: {totals}")
        if not table.view.done:
            table.play(*_choose(table))
            continue
        result = ending(table)
        print(f"\n{result.headline}\n{result.reason}")
        for line in result.ranking:
            print(f"  {line.place}  {line.name}: {line.note}")
        if table.over:
            return
        _ask("Press Enter for the next round. ")
        table.next_round()


def _choose(table: Sitting) -> tuple[int, float]:
    """A legal action, and the seconds that the player took over it."""
    moves, started = legal_moves(table.view), time.monotonic()
    choices = ", ".join(
        action_name(move.action, table.rules)
        + (f" ({move.detail})" if move.kind in ("green", "red", "fatal", "risky") else "")
        for move in moves
    )
    print(f"Your moves: {choices}")
    while True:
        answer = _ask("> ").lower()
        try:
            if answer == "rules":
                for title, lines in lessons(table.rules, table.rounds):
                    print(f"\n{title}", *lines, sep="\n  ")
            elif answer == "bot":
                chances = table.probabilities()
                print(f"{table.adviser.note}.")
                for action, chance in chances.items():
                    print(f"{chance:6.0%}  {action_name(action, table.rules)}")
            elif answer in ("", "?", "help"):
                print(_ON_A_TURN)
            elif (action := _action_named(answer, table)) in table.view.legal:
                return action, time.monotonic() - started
            else:
                print(f"That is not a legal move now. Your moves: {choices}")
        except ValueError as error:
            print(printable(str(error)))


def _action_named(answer: str, table: Sitting) -> int:
    """The action in these words. A card's name is enough for a discard or a Joker move."""
    try:
        action = action_id("pass" if answer == "p" else answer, table.rules)
    except ValueError:
        raise ValueError(f"{answer!r:.40} is not a move. {_ON_A_TURN}") from None
    return action + SPECIAL if action + SPECIAL in table.view.legal else action


def _look_back(table: Sitting) -> None:
    print(_AT_THE_END)
    while True:
        command, _, name = _ask("> ").partition(" ")
        try:
            match command.lower(), name.strip():
                case "again", "":
                    return
                case "review", "":
                    print(hindsight.review(table))
                case "save", file if file:
                    _save(table, user_path(file.strip("'\"")))
                case _:
                    print(_AT_THE_END)
        except (ValueError, OSError) as error:
            print(printable(str(error)))


def _save(table: Sitting, path: Path) -> None:
    if path.exists():
        raise FileExistsError(f"{path} exists already. Choose another name.")
    with atomic_path(path) as partial:
        partial.write_bytes(hindsight.record(table))
    print(printable(f"Saved. To step through it, run: sevens replay {shlex.quote(str(path))}"))

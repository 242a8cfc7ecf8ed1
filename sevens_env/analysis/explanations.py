"""The solver's verdict on a position, and the reasons for it, in words."""

import numpy as np

from sevens_env.actions import action_name
from sevens_env.analysis import solver
from sevens_env.analysis.hints import hints
from sevens_env.analysis.solver import RESULTS, Duel
from sevens_env.cards import PASS
from sevens_env.engine.batch import Engine

_WHY_LEVEL = {
    solver.MY_STOPPER: "only you can hold back a card for free, and you keep it until last",
    solver.THEIR_STOPPER: "only they can hold back a card for free, and they keep it until last",
    solver.MY_STOPPER | solver.THEIR_STOPPER: "each of you can hold back a card for free",
    0: "nobody blocks anybody, so the smaller hand goes out first, and yours if they are equal",
}


def explain(games: Engine, index: int = 0) -> str:
    """The result under perfect play, why, and a line for each legal move, to the mover."""
    game = games.take([index])
    if game.done[0]:
        raise ValueError("This game is over, so there is no move to explain.")
    values, duel = solver.action_values(game)[0], solver.duel_of(game)
    legal = np.flatnonzero(game.masks()[0]).tolist()
    result, opened = int(values.max()), hints(game).opens[0]
    best = [action_name(action, game.rules) for action in legal if values[action] == result]
    lines = [
        f"With perfect play this is a {RESULTS[result]} for you, the mover.",
        _reason(duel, result),
        f"Best: {', '.join(best)}" + (" (every move loses)" if result == solver.LOSS else ""),
        "",
        f"{'move':6}{'result':8}{'margin':8}hint",
    ]
    margins = {a: -_margin(solver.after(duel, 0 if a == PASS else 1 << a)) for a in legal}
    for action in sorted(legal, key=lambda action: (-values[action], -margins[action])):
        name, outcome = action_name(action, game.rules), RESULTS[int(values[action])]
        hint = _pass_note(duel) if action == PASS else _hint(int(opened[action]))
        lines.append(f"{name:6}{outcome:8}{margins[action]:< 8}{hint}".rstrip())
    return "\n".join(lines)


def _margin(duel: Duel) -> int:
    return int(solver.survey(duel)[0])


def _reason(duel: Duel, result: int) -> str:
    if solver.value(duel._replace(pass_run=0)) < result:
        mine, theirs = int(duel.mine).bit_count(), int(duel.theirs).bit_count()
        return f"One more pass ends the game, with {_cards(mine)} in your hand to their {theirs}."
    margin, kinds = map(int, solver.survey(duel))
    if margin:
        standing = f"{_cards(abs(margin))} {'ahead' if margin > 0 else 'behind'}"
        return f"If both play every card that gains and no other, you end {standing}."
    if kinds & solver.COSTLY:
        return "The margin is 0, and neither can go out: a card in the way costs too much to play."
    return f"The margin is 0, so it is a race: {_WHY_LEVEL[kinds]}."


def _hint(opens: int) -> str:
    return f"red: opens {_cards(opens)} of theirs" if opens else "green: opens nothing for them"


def _pass_note(duel: Duel) -> str:
    notes = {solver.LAST_PASS: "ends the game", solver.LAST_PASS - 1: "lets them end the game"}
    return notes.get(duel.pass_run, "")


def _cards(number: int) -> str:
    return f"{number} card{'s' * (number != 1)}"

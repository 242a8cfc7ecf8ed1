"""All that a seat knows, in words, with no hint of what to do about it."""

from collections.abc import Iterable, Iterator

from sevens_env.actions import action_name
from sevens_env.analysis.rulebook import counted
from sevens_env.analysis.views import View
from sevens_env.backend import Array
from sevens_env.cards import PASS, SPECIAL, SUITS, card_name, card_names, suit_of
from sevens_env.engine.observation.layout import layouts_by_size
from sevens_env.engine.observation.schema import MOST_PASSES_SHOWN
from sevens_env.rules import Rules
from sevens_env.support import ordinal


def view_text(view: View) -> str:
    """The table, the hand, what each player has been seen to do, and the legal moves.

    A view of an information state adds the moves in order, and one of a match the scores.
    """
    if not isinstance(view, View):
        raise TypeError(f"view_text takes a View, as se.decode makes one, not {view!r:.60}.")
    parts = layouts_by_size(view.rules)[len(view.observation)].split(view.observation)
    lines = [*_cards(view), "The players, in turn order from you:"]
    lines += (f"- {_who(seat)}: {'; '.join(_facts(view, seat))}." for seat in _seats(view))
    if "score" in parts:
        lines += _scores(view, parts)
    if "order" in parts:
        lines += _history(view, parts)
    if view.turn == 0:
        lines.append(f"Your legal moves: {', '.join(_move(a, view.rules) for a in view.legal)}.")
    else:
        lines.append("The game is over." if view.turn is None else f"{_who(view.turn)} is to move.")
    return "\n".join(lines)


def _seats(view: View) -> range:
    return range(view.rules.players)


def _who(seat: int) -> str:
    return f"Player {seat + 1}" if seat else "You"


def _listed(cards: Iterable[int]) -> str:
    return card_names(cards) or "none"


def _move(action: int | None, rules: Rules) -> str:
    if action is None:
        return "discard face down"
    is_play = action < PASS or (action >= SPECIAL and not rules.preset.discards)
    return "play " * is_play + action_name(action, rules)


def _cards(view: View) -> Iterator[str]:
    rules = view.rules
    yield "On the table:"
    for suit, sign in enumerate(SUITS[: rules.suits]):
        yield f"- {sign}: {_listed(card for card in view.table if suit_of(card) == suit)}"
    if view.laid:
        yield f"Of those, laid by eliminated players: {view.laid}"
    yield f"Playable now, by whoever holds them: {_listed(view.playable)}"
    yield f"Your hand: {_listed(view.hand)}"
    if rules.preset.discards:
        yield f"Your discards: {_listed(view.discards)}"
    else:
        yield f"Passes in a row just now: {view.pass_run}"
    if rules.hand_size:
        yield f"Cards in the stock: {view.stock_size}"
    if rules.joker:
        known_to = "everyone" if view.joker_seen else "its holder alone"
        yield f"Who has the Joker is known to {known_to}."


def _facts(view: View, seat: int) -> Iterator[str]:
    rules, passes = view.rules, view.passes[seat]
    yield f"{counted(view.hand_sizes[seat], 'card')} in hand"
    yield f"played {view.played[seat]}"
    if rules.preset.discards:
        yield f"discarded {view.discarded[seat]}"
    elif rules.passes is None:
        yield f"passed {counted(passes, 'time')}" + " or more" * (passes == MOST_PASSES_SHOWN)
    else:
        used = f"used {passes} of {counted(rules.passes, 'pass')}"
        yield used if passes <= rules.passes else "eliminated"
    if view.places[seat]:
        yield f"finished {ordinal(view.places[seat])}"
    if view.joker == seat:
        yield "holding the Joker"
    if last := view.last_moves[seat]:
        yield f"last move: {last}"
    if declined := view.declined[seat]:
        refused = "discarded" if rules.preset.discards else "passed"
        yield f"has {refused} while these were playable: {declined}"
    for card, before in view.discards_before[seat].items():
        yield f"had made {counted(before, 'discard')} when first stuck on {card_name(card)}"
    if stuck := view.stuck_on[seat]:
        yield f"has used the Joker while these were playable: {stuck}"


def _scores(view: View, parts: dict[str, Array]) -> Iterator[str]:
    yield f"This is round {parts['round']}. Rounds left, this one included: {parts['rounds_left']}."
    totals = parts["score"].astype(int) @ [10000, 100, 1]
    bonuses = parts["bonus"].astype(int) @ [100, 1]
    for seat in _seats(view):
        bonus = f", and a time bonus of {bonuses[seat]} in this round" if bonuses[seat] else ""
        yield f"- {_who(seat)}: {totals[seat]} points{bonus}."


def _history(view: View, parts: dict[str, Array]) -> Iterator[str]:
    besides = ", besides any Joker" * bool(view.rules.joker)
    yield f"You were dealt{besides}: {_marked(parts['dealt'])}"
    if "drawn_on" in parts:
        drawn = sorted(parts["drawn_on"].nonzero()[0].tolist(), key=parts["drawn_on"].item)
        yield f"You drew, in order: {_listed(drawn)}"
    if view.laid or view.rules.joker:  # then the moves alone do not tell whose a card was
        for seat, shown in enumerate(parts["shown"]):
            yield f"From hand to table, {_who(seat)}: {_marked(shown)}"
    moves = (f"{_who(seat)}: {_move(action, view.rules)}" for seat, action in view.history)
    yield f"The moves so far: {'; '.join(moves) or 'none'}."


def _marked(plane: Array) -> str:
    return _listed(plane.nonzero()[0].tolist())

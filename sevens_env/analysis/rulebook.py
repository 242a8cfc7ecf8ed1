"""The rules in words: in brief for a person at the table, and in full for a bot that reads."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sevens_env.cards import RANKS, SEVENS, SUITS, card_name, cards_in
from sevens_env.engine.description import describe
from sevens_env.engine.limits import checked_count
from sevens_env.engine.rules import match
from sevens_env.engine.rules.scoring import place_reward
from sevens_env.rules import Rules, as_rules

_RANK_WORDS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


class Passage(NamedTuple):
    """One point of the rules."""

    brief: str = ""
    """What a person needs before playing."""
    rest: str = ""
    """What it takes to be exact."""


def counted(number: int, noun: str) -> str:
    """As in "1 card" or "3 cards"."""
    ending = "es" if noun.endswith("s") else "s"
    return f"{number} {noun}{ending * (number != 1)}"


def brief_rules(rules: Rules, rounds: int | None = None) -> list[str]:
    """A few lines on a game, or on a match of `rounds` rounds of it."""
    return [passage.brief for passage in _passages(rules, rounds) if passage.brief]


def rules_text(game: Rules | str, *, rounds: int | None = None, **options: Any) -> str:
    """All the rules of a game with its options, and how a move is written. It gives no advice.

    `game` may be "match". With `rounds`, the rules of `joker` also stand for a match.
    """
    if game == match.MATCH:
        game, rounds = match.ROUND_GAME, match.ROUNDS if rounds is None else rounds
    rules = as_rules(game, **options)
    if rounds is not None:
        if rules.game != match.ROUND_GAME:
            raise ValueError(f"Only the match has rounds, and {rules.game} is a single game.")
        rounds = checked_count("rounds", rounds, 1, match.MOST_ROUNDS)
    title = f"{rules.preset.title}, for {rules.players} players."
    return "\n".join([title, *(" ".join(filter(None, it)) for it in _passages(rules, rounds))])


def _passages(rules: Rules, rounds: int | None) -> Iterator[Passage]:
    yield _deck(rules)
    yield _deal(rules)
    yield from _board(rules)
    if rules.preset.idle_rounds:
        yield from _bieqi(rules)
    elif rules.passes is not None:
        yield from _sevens(rules, rules.passes)
    elif rules.preset.discards:
        yield from _paiqi(rules)
    else:
        yield from _fantan(rules)
    if rules.joker:
        yield from _joker(rules)
    if rounds is not None:
        yield _match(rounds)
    yield _reward(rules, "game" if rounds is None else "match")
    yield _knowledge_and_moves(rules)


def _deck(rules: Rules) -> Passage:
    ranks = " ".join(RANKS[rules.ranks[0] - 1 : rules.ranks[1]])
    words = (
        f"The deck has {rules.cards.bit_count()} cards{' and a Joker' * bool(rules.joker)}:"
        f" from low to high, {ranks} in {' '.join(SUITS[: rules.suits])}."
    )
    return (
        Passage(words) if rules.changed_options.keys() & {"suits", "ranks"} else Passage("", words)
    )


def _deal(rules: Rules) -> Passage:
    opener, preset = describe(rules).opener, rules.preset
    dealt = "All the cards" if preset.sevens_dealt else "All the cards but the 7s"
    deal = f"{dealt} are dealt, as evenly as possible."
    if rules.hand_size:
        deal = (
            f"Each player is dealt {counted(rules.hand_size, 'card')}, never a 7. The rest are a"
            " face-down stock."
        )
    first = "The first seat moves first."
    if opener is not None:
        first = f"Whoever was dealt {card_name(opener)} moves first."
    return Passage("", f"{deal} {first} Turns then go round the table, among those still in play.")


def _board(rules: Rules) -> Iterator[Passage]:
    start = (
        "The 7s start on the table." if rules.preset.sevens_start_down else "A 7 starts its suit."
    )
    low, high = (_RANK_WORDS.get(RANKS[rank - 1], str(rank)) for rank in rules.ranks)
    ways = [f"down to the {low}"] * (low != "7") + [f"up to the {high}"] * (high != "7")
    playable = (
        "A card is playable once its suit's 7 and every card between the two are on the table."
    )
    if not rules.preset.sevens_start_down:
        playable += " A 7 is always playable."
    yield Passage(f"{start} Each suit grows from its 7, {' and '.join(ways)}.", playable)
    if rules.wrap:
        yield Passage(
            "Each suit is a ring: once it reaches its king it can go on with the ace, 2 and so on,"
            " and once it reaches its ace, with the king, queen and so on.",
            "So a card is also playable when the cards between it and its 7 are on the table the"
            " other way round the ring.",
        )


def _bieqi(rules: Rules) -> Iterator[Passage]:
    yield Passage(
        "Play one card or pass. You may pass as often as you like, even when you could play."
    )
    if rules.hand_size:
        yield Passage(
            "This is a modern variant, not the traditional game: you hold"
            f" {counted(rules.hand_size, 'card')}, and draw one after each play while the stock"
            " lasts.",
            "The end of the game is checked after the draw.",
        )
    tiebreak = " Between equal hands, more cards played wins." * (rules.tiebreak == "cards_played")
    yield Passage(
        "The game ends when a hand is empty, when nobody can play, or after"
        f" {describe(rules).stall_limit} passes in a row. The fewest cards in hand win.{tiebreak}",
        "The others rank in the same way, and players who are equal share a place.",
    )


def _sevens(rules: Rules, passes: int) -> Iterator[Passage]:
    turn = "Play a card if you can, or else pass." if rules.must_play else "Play one card or pass."
    chosen = "You may not pass" if rules.must_play else "You may pass"
    yield Passage(
        f"{turn} You have {counted(passes, 'pass')}. One more eliminates you, and your cards are"
        " laid on the table, where play jumps over them once the gaps before them are filled.",
        f"{chosen} while you hold a playable card. Every pass counts, for the whole game.",
    )
    yield Passage(
        "Players rank in the order in which they empty their hands, the eliminated last.",
        "Whoever empties their hand takes the best free place, and whoever is eliminated the"
        " worst. The game ends when one player is left, who takes the place that is left.",
    )


def _paiqi(rules: Rules) -> Iterator[Passage]:
    yield Passage(
        f"{_lead(rules)}You must play if you can. If you cannot, discard a card face"
        " down: nothing beyond it can be played any more.",
        "Any card may be discarded, and only its owner sees it. There is no pass.",
    )
    yield Passage(
        "When all hands are empty, the lowest sum of discards wins. An ace is 1, a king 13.",
        "A jack is 11 and a queen 12. The others rank likewise, and equal sums share a place.",
    )


def _fantan(rules: Rules) -> Iterator[Passage]:
    yield Passage(
        f"{_lead(rules)}You must play if you can, and pass if you cannot.",
        "Passes are not limited.",
    )
    by_pips = rules.penalty == "pips"
    measure = "the sum of the ranks" if by_pips else "the number of cards"
    yield Passage(
        f"The first empty hand wins. The others rank by {measure} left.",
        "The game ends there. Less is better, and players who are equal share a place."
        + " An ace is 1, a jack 11, a queen 12 and a king 13." * by_pips,
    )


def _lead(rules: Rules) -> str:
    opener = describe(rules).opener
    return "" if opener is None else f"{card_name(opener)} is played first. "


def _joker(rules: Rules) -> Iterator[Passage]:
    when = "When you cannot play" if rules.joker == "when_stuck" else "On any turn"
    yield Passage(
        f"{when}, the Joker can stand in for a missing card, so that you play the one beyond"
        " it. Whoever holds the missing card must put it down and take the Joker. Ending with"
        " the Joker is last of all.",
        "You must hold the Joker. The missing card must be playable, and in another hand. Yours is"
        " the one that it makes playable, jumping any laid cards. The exchange happens at once, for"
        " all to see, and does not use the other player's turn. This move is never forced, and is"
        " no pass.",
    )
    yield Passage(
        rest="A player who is eliminated with the Joker keeps it. One who has nothing but the Joker"
        " leaves the game at once. Either takes the last place, which is never free for anyone"
        " else, and the Joker is then out of play."
    )


def _match(rounds: int) -> Passage:
    return Passage(
        f"The match has {counted(rounds, 'round')}, each worth {match.POINTS_PER_PLACE} points for"
        f" every player that you beat. Each card that you play adds up to {match.FULL_BONUS} to"
        " your time bonus: 1 less for each half second. A round's winner keeps the whole bonus, and"
        " the runner-up half of theirs.",
        "Without a clock, as in the arena, there is no bonus. Each round is a new deal. The highest"
        " total wins, and equal totals share a place.",
    )


def _reward(rules: Rules, played: str) -> Passage:
    if rules.reward == "win":
        return Passage(
            rest=f"Only first place in the {played} counts: it scores +1, and any other"
            f" {-1 / (rules.players - 1):+.2g}. Players who share it split what it gains."
        )
    rewards = (place_reward(rules.players, False, place + 1, 1) for place in range(rules.players))
    scores = ", ".join(f"{reward:+.2g}" for reward in rewards)
    return Passage(
        rest=f"From first to last, the places in the {played} score {scores}. Players who share"
        " places get their mean."
    )


def _knowledge_and_moves(rules: Rules) -> Passage:
    example = card_name(cards_in(rules.cards & ~SEVENS)[0])
    forms = [f'"play {example}"', f'"discard {example}"' if rules.preset.discards else '"pass"']
    forms += [f'"play {example} with the Joker", which names your own card'] * bool(rules.joker)
    return Passage(
        rest="You see your own hand, the table, the size of each hand and the moves made, but never"
        f" another hand. A move is written as {' or '.join(forms)}."
    )

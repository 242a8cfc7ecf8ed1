"""Hints and rule bots for the plain reference. A bot lists its equally likely actions."""

from collections import Counter

from helpers.reference import BIEQI, JOKER, PASS, SPECIAL, outward, pips, places_by, rank


def opens(game, card):
    """How many cards the mover lets others play by playing this one."""
    count = 0
    for arm in outward(card):
        for beyond in arm:
            if beyond in game.hands[game.seat] or beyond in game.discards[game.seat]:
                break
            count += beyond in game.cards - game.table
    return count


def own(game):
    return game.hands[game.seat] | game.discards[game.seat]


def laid_by_others(game, table):
    """The table once the others have played every card that they can without the mover."""
    while more := {card for card in game.cards - own(game) if game.fits(card, table)}:
        table = table | more
    return table


def hint_opens(game, card):
    before, after = (laid_by_others(game, game.table | played) for played in (set(), {card}))
    return len(after - before - {card} - game.table)


def hint_green(game, card):
    """Found by trying it: whether the others' Joker, wherever it may be, gains a move."""
    hand = game.hands[game.seat]
    if hint_opens(game, card) or hand == {card, JOKER}:
        return False
    if game.name != "joker" or JOKER in hand or game.places[game.holder(JOKER)]:
        return True

    def with_joker(table):
        gaps = [gap for gap in hand if game.fits(gap, table)]
        others = game.cards - hand - table
        return {c for c in others for gap in gaps if game.fits(c, table | {gap})}

    return with_joker(game.table | {card}) <= with_joker(game.table)


def green(game, card):
    return opens(game, card) == 0


def further(card):
    return {beyond for arm in outward(card) for beyond in arm}


def mine(game, card):
    return len(further(card) & game.hands[game.seat])


def unseen(game, card):
    return len((further(card) & game.cards) - own(game) - game.table)


def highest(cards, score):
    best = max(map(score, cards))
    return [card for card in cards if score(card) == best]


def special_moves(game):
    return [action for action in game.legal() if action >= SPECIAL]


def easy(game):
    return list(game.playable(game.seat)) or special_moves(game) or [PASS]


def hard(game):
    cards = game.playable(game.seat)
    if game.name == "joker":
        return special_moves(game) or hard_joker(game, cards)
    if not cards:
        return cheapest_discards(game) if game.name == "paiqi" else [PASS]
    if game.name in BIEQI:
        return hard_bieqi(game, cards)
    best = highest(cards, lambda c: 3 * mine(game, c) - unseen(game, c) + 2 * green(game, c))
    return [PASS if holds_back(game, card) else card for card in best]


def hard_bieqi(game, cards):
    places = places_by(game.scores())
    leads_alone = places[game.seat] == 1 and places.count(1) == 1
    if leads_alone and not any(green(game, card) for card in cards):
        return [PASS]
    return highest(cards, lambda card: -opens(game, card))


def hard_joker(game, cards):
    if not cards:
        return [PASS]
    sign = -1 if JOKER in game.hands[game.seat] else 1
    return highest(cards, lambda c: sign * (mine(game, c) + unseen(game, c) - 4 * green(game, c)))


def holds_back(game, card):
    return (
        PASS in game.legal()
        and mine(game, card) == 0
        and unseen(game, card) >= 2
        and game.options["passes"] - game.passes[game.seat] >= 2
    )


def cheapest_discards(game):
    hand = game.hands[game.seat]
    cheapest = highest(hand, lambda card: -rank(card) - pips(further(card) & hand))
    return [SPECIAL + card for card in cheapest]


def chances(name, game):
    """The chance of each action that the named bot may take."""
    if name == "medium":
        mixed = chances("easy", game) + chances("hard", game)
        return Counter({action: chance / 2 for action, chance in mixed.items()})
    actions = {"random": type(game).legal, "easy": easy, "hard": hard}[name](game)
    return Counter({action: n / len(actions) for action, n in Counter(actions).items()})

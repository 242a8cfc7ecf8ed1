"""All six games, written plainly and slowly, as a yardstick. Imports nothing from the engine."""

from collections import Counter

PASS = 52  # an action
JOKER = 52  # a card
SPECIAL = 53  # SPECIAL + card is a Joker move or a discard
SEVENS = {6, 19, 32, 45}
SPADE_SEVEN, DIAMOND_SEVEN = 6, 32

DEFAULTS = {
    "sevens": {"players": 4, "passes": 3, "must_play": False},
    "joker": {"players": 4, "passes": 3, "must_play": False, "joker": "when_stuck"},
    "bieqi": {"players": 2},
    "bieqi-draw": {"players": 2, "tiebreak": "cards_played"},
    "fantan": {"players": 4, "lead": None, "penalty": "cards"},
    "paiqi": {"players": 4},
}
GAMES = list(DEFAULTS)
JAPANESE = ("sevens", "joker")
BIEQI = ("bieqi", "bieqi-draw")


def all_cards(suits=4, ranks=(1, 13), **others):
    return {card for card in range(13 * suits) if ranks[0] <= rank(card) <= ranks[1]}


def deck(game, **options):
    cards = all_cards(**options) - (SEVENS if game in BIEQI else set())
    return sorted(cards | ({JOKER} if game == "joker" else set()))


def rank(card):
    return card % 13 + 1


def pips(cards):
    return sum(rank(card) for card in cards)


def inward(card):
    """The cards from this one's neighbour to its 7, the 7 included."""
    seven = card - rank(card) + 7
    return range(card + 1, seven + 1) if card < seven else range(seven, card)


def the_long_way(card):
    """The cards between this one and its 7, the other way round the suit's ring."""
    ace = card - rank(card) + 1
    return set(range(ace, ace + 13)) - set(inward(card)) - {card} | {ace + 6}


def outward(card):
    """The cards beyond this one, nearest first: one arm, or two for a 7."""
    ace = card - rank(card) + 1
    down, up = range(card - 1, ace - 1, -1), range(card + 1, ace + 13)
    if rank(card) == 7:
        return [down, up]
    return [down] if rank(card) < 7 else [up]


def is_playable(card, table):
    return card != JOKER and card not in table and table.issuperset(inward(card))


def places_by(scores):
    """Lower scores rank higher."""
    return [1 + sum(other < score for other in scores) for score in scores]


class Game:
    """One game, from a deal of card ids. `events` counts the rare things that happened in it."""

    def __init__(self, name, deal, **options):
        self.name = name
        self.options = {"reward": "place", **DEFAULTS[name], **options}
        self.hands = [set(hand) for hand in deal["hands"]]
        self.stock = list(deal.get("stock", []))
        self.players = self.options["players"]
        assert len(self.hands) == self.players
        assert sorted(sum(map(list, deal["hands"]), self.stock)) == deck(name, **options)
        self.cards = all_cards(**options)

        self.table = set()
        self.laid = set()
        self.discards = [set() for _ in self.hands]
        self.passes = [0] * self.players
        self.played = [0] * self.players
        self.passes_in_a_row = 0
        self.places = [None] * self.players
        self.events = Counter()

        sevens = SEVENS & self.cards
        self.lead = SPADE_SEVEN if name == "paiqi" else self.options.get("lead")
        self.seat = 0 if self.lead is None else self.holder(self.lead)
        if name in JAPANESE:
            self.seat = self.holder(DIAMOND_SEVEN if DIAMOND_SEVEN in self.cards else max(sevens))
        if name in JAPANESE + BIEQI:
            self.table = sevens
            self.hands = [hand - SEVENS for hand in self.hands]

    @property
    def done(self):
        return None not in self.places

    def holder(self, card):
        return next(seat for seat, hand in enumerate(self.hands) if card in hand)

    def fits(self, card, table):
        if self.options.get("wrap") and card in self.cards - table:
            return is_playable(card, table) or table.issuperset(the_long_way(card))
        return card in self.cards and is_playable(card, table)

    def playable(self, seat):
        if self.lead is not None and not self.table:
            return self.hands[seat] & {self.lead}
        return {card for card in self.hands[seat] if self.fits(card, self.table)}

    def joker_gaps(self):
        """For each card that the mover could play with the Joker, the gap that it would fill."""
        hand = self.hands[self.seat]
        gaps = {}
        for card in hand - {JOKER} if JOKER in hand else ():
            missing = [inner for inner in inward(card) if inner not in self.table]
            if len(missing) == 1 and missing[0] not in hand:
                gaps[card] = missing[0]
        return gaps

    def legal(self):
        if self.done:
            return {PASS}
        cards = self.playable(self.seat)
        if self.name == "paiqi":
            return cards or {SPECIAL + card for card in self.hands[self.seat]}
        if self.name == "fantan" or self.options.get("must_play"):
            actions = cards or {PASS}
        else:
            actions = cards | {PASS}
        if self.name == "joker" and (self.options["joker"] == "anytime" or not cards):
            actions = actions | {SPECIAL + card for card in self.joker_gaps()}
        return actions

    def step(self, action):
        assert not self.done and action in self.legal()
        self.passes_in_a_row = self.passes_in_a_row + 1 if action == PASS else 0
        if action == PASS:
            self.passes[self.seat] += 1
        elif action < PASS:
            self.play(action)
        elif self.name == "joker":
            self.play_with_joker(action - SPECIAL)
        else:
            self.hands[self.seat].remove(action - SPECIAL)
            self.discards[self.seat].add(action - SPECIAL)

        if self.name in JAPANESE:
            self.send_players_out()
        elif self.is_over():
            self.places = places_by(self.scores())
            self.events["tie"] += len(set(self.places)) < self.players
        if not self.done:
            self.seat = self.next_seat()

    def play(self, card):
        self.hands[self.seat].remove(card)
        self.table.add(card)
        self.played[self.seat] += 1
        self.events["wrap"] += not self.table.issuperset(inward(card))
        self.events["jump"] += not self.laid.isdisjoint(inward(card))
        if self.stock:
            self.hands[self.seat].add(self.stock.pop(0))
            self.events["stock runs out"] += not self.stock

    def play_with_joker(self, card):
        gap = self.joker_gaps()[card]
        holder = self.holder(gap)
        self.hands[self.seat].remove(JOKER)
        self.hands[holder].remove(gap)
        self.hands[holder].add(JOKER)
        self.table.add(gap)
        self.play(card)
        self.events["exchange"] += 1
        self.events["Joker jump"] += abs(card - gap) > 1

    def in_play(self):
        return [seat for seat, place in enumerate(self.places) if place is None]

    def free_places(self):
        last = self.players - 1 if self.name == "joker" else self.players
        return [place for place in range(1, last + 1) if place not in self.places]

    def leave(self, seat, choose):
        has_joker = JOKER in self.hands[seat]
        self.places[seat] = self.players if has_joker else choose(self.free_places())

    def send_players_out(self):
        if self.passes[self.seat] > self.options["passes"]:
            cards = self.hands[self.seat] - {JOKER}
            self.table |= cards
            self.laid |= cards
            self.hands[self.seat] -= cards
            self.leave(self.seat, max)
            self.events["eliminated with the Joker" if self.hands[self.seat] else "eliminated"] += 1
        for seat in self.in_play():
            if self.hands[seat] <= {JOKER}:
                self.leave(seat, min)
                if self.hands[seat]:
                    cause = "own play" if seat == self.seat else "exchange"
                    self.events[f"only the Joker by {cause}"] += 1
        left = self.in_play()
        self.events["last players out together"] += not left
        if len(left) == 1:
            self.leave(left[0], min)

    def is_over(self):
        if self.name == "paiqi":
            return not any(self.hands)
        endings = {"empty hand": not all(self.hands)}
        if self.name in BIEQI:
            endings["run of passes"] = self.passes_in_a_row == 2 * self.players
            endings["nobody can play"] = not any(map(self.playable, range(self.players)))
        self.events.update(ending for ending, reached in endings.items() if reached)
        return any(endings.values())

    def scores(self):
        """What ranks the players if the game ends now, in the games without elimination."""
        if self.name == "paiqi":
            return [pips(cards) for cards in self.discards]
        if self.options.get("penalty") == "pips":
            return [pips(hand) for hand in self.hands]
        if self.options.get("tiebreak") == "cards_played":
            return [(len(hand), -n) for hand, n in zip(self.hands, self.played, strict=True)]
        return [len(hand) for hand in self.hands]

    def next_seat(self):
        order = [(self.seat + step) % self.players for step in range(1, self.players + 1)]
        seat = next(s for s in order if self.hands[s] and self.places[s] is None)
        self.events["seat skipped"] += seat != order[0]
        return seat

    def rewards(self):
        n = self.players
        rewards = []
        for place in self.places:
            sharing = self.places.count(place)
            if self.options["reward"] == "win":
                share = 1 / sharing if place == 1 else 0
                rewards.append((n * share - 1) / (n - 1))
            else:
                position = sum(range(place, place + sharing)) / sharing
                rewards.append(1 - 2 * (position - 1) / (n - 1))
        return rewards

"""What the table tells the player: hints, passes, endings, the match, and looking back."""

import numpy as np
import pytest

import sevens_env as se
from helpers.web_client import LinearBot, ask, deal, move, offer, play_out, send, serve
from sevens_env.actions import action_id
from sevens_env.cards import PASS
from sevens_env.web import hindsight, lessons, opponents
from sevens_env.web.hinting import legal_moves
from sevens_env.web.narration import Narrator
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.sitting import Sitting


def views(rules, hands, seat=0, moves=(), **position):
    """Seat 0's view of a position, and after each move. Cards that nobody has are on the table."""
    games = se.Engine(rules)
    games.reset(positions=[{"hands": [hand.split() for hand in hands], "seat": seat, **position}])
    seen = [se.decode(games.observe(0)[0], rules)]
    for action in moves:
        games.step([action_id(action, rules)])
        seen.append(se.decode(games.observe(0)[0], rules))
    return seen


def narrator(rules):
    return Narrator(["You", *(f"Bot {seat}" for seat in range(1, rules.players))])


@pytest.mark.parametrize(
    ("game", "hands", "told"),
    [
        ("bieqi", ["2S", "AS AH"], "passes, holding back a card"),
        ("bieqi", ["2S 2H", "AS AH"], "passes, with no playable card"),
        ("bieqi", ["2S", "AH", "AS"], "passes"),
        ("bieqi", ["2S", "AS", "AH"], "passes"),
        ("bieqi", ["2S 2H", "AS", "AH"], "passes, with no playable card"),
        ("fantan", ["2S", "AS", "AH"], "passes, with no playable card"),
        ("joker", ["2S", "AH Joker", "AS"], "passes"),
    ],
)
def test_a_pass_is_explained_only_where_the_player_could_work_it_out(game, hands, told):
    rules = se.Rules(game, len(hands))
    before, after = views(rules, hands, 1, ["pass"])
    assert narrator(rules).move(before, after).lines == [f"Bot 1 {told}."]


def test_the_joker_and_an_elimination_are_told():
    rules = se.Rules("joker", 3, passes=0)
    seen = views(rules, ["3S KH", "2S AS Joker", "QH KD"], 1, ["2S with the Joker", "pass"])
    exchange, out = (narrator(rules).move(*seen[i : i + 2]) for i in range(2))
    assert exchange.lines == [
        "Bot 1 plays ♠2 with the Joker.",
        "You take the Joker in exchange for ♠3.",
    ]
    assert exchange.placed == {se.card("2S"): 1, se.card("3S"): 0}
    assert out.lines == ["Bot 2 passes.", "Bot 2 is eliminated, in 2nd place."]
    assert out.placed == {se.card("QH"): 2, se.card("KD"): 2}


def test_hints():
    (view,) = views(se.Rules("bieqi"), ["4S QH KH QD", "3S 2S AS KD"], pass_run=3)
    assert [(move.kind, move.label) for move in legal_moves(view)] == [
        ("red", "opens 3"),
        ("green", "safe"),
        ("red", "opens 1"),
        ("fatal", "Pass and end"),
    ]


@pytest.mark.parametrize(
    ("hands", "label", "why"),
    [
        (["3S 2S", "AS Joker", "KH"], "Joker risk", "the Joker could force it out"),
        (["AS Joker", "KS", "KH"], "last place", "only the Joker"),
        (["2S Joker", "AS", "KH"], "last place", "only the Joker"),
        (["3S 2S Joker", "AS", "KH"], "safe", "opens nothing"),
    ],
)
def test_a_hint_says_why_the_joker_makes_a_card_red(hands, label, why):
    (view,) = views(se.Rules("joker", 3), hands)
    card, _ = legal_moves(view)
    assert (card.kind, card.label) == ("green" if label == "safe" else "red", label)
    assert why in card.detail


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("bieqi", {"suits": 1, "ranks": (4, 10)}),
        ("bieqi-draw", {"suits": 2, "ranks": (5, 9), "hand_size": 2}),
        ("paiqi", {"suits": 3, "ranks": (7, 13)}),
        ("joker", {"suits": 2}),
        ("sevens", {"wrap": True}),
    ],
)
def test_the_table_follows_the_deck_and_the_wrap(game, options):
    rules = se.Rules(game, **options)
    low, high = rules.ranks
    board = [[13 * suit + rank - 1 for rank in range(low, high + 1)] for suit in range(rules.suits)]
    with serve(Roster(["easy"], game, options)) as client:
        states = play_out(client, deal(client, **client.get("/api/menu").json()["start"]))
    assert states[0]["board"] == board
    for scene in (state["scene"] for state in states):
        shown = {*scene["table"], *scene["playable"], *scene["hand"]}
        assert shown <= {card for row in board for card in row} | {se.card("Joker")}
    opens = [set(state["scene"]["playable"]) - set(state["scene"]["table"]) for state in states]
    wrapped = [
        card
        for state, cards in zip(states, opens, strict=True)
        for card in cards
        if card % 13 != 6 and card + (1 if card % 13 < 6 else -1) not in state["scene"]["table"]
    ]
    assert bool(wrapped) == bool(rules.wrap)


@pytest.mark.parametrize(
    ("hands", "pass_run", "kind", "words"),
    [
        (["2S AH", "AS"], 2, "risky", "lets the computer end the game with you behind"),
        (["2S AH", "AS"], 1, "pass", "play nothing"),
        (["2S", "AS AH"], 2, "pass", "play nothing"),
        (["2S", "AS"], 2, "pass", "play nothing"),
        (["2S", "AS"], 3, "fatal", "with you level"),
        (["2S", "AS AH"], 3, "fatal", "with you ahead"),
        (["2S 2H", "AS", "AH KH"], 3, "risky", "lets the others"),
        (["2S 2H", "AS", "AH KH"], 2, "pass", "play nothing"),
    ],
)
def test_a_pass_that_may_lose_the_game(hands, pass_run, kind, words):
    (view,) = views(se.Rules("bieqi", len(hands)), hands, pass_run=pass_run)
    passing = legal_moves(view)[-1]
    assert passing.kind == kind
    assert words in passing.detail


def test_only_the_pass_wins_the_example_of_a_block():
    games = se.Engine("bieqi")
    games.reset(positions=[{"hands": [hand.split() for hand in lessons.EXAMPLE], "seat": 0}])
    values = se.action_values(games)[0]
    legal = np.flatnonzero(games.masks()[0])
    assert {action: values[action] for action in legal} == {se.card("4S"): -1, PASS: 1}


def test_draw_gives_the_chance():
    games = se.Engine("bieqi-draw", seed=1)
    moves = legal_moves(se.decode(games.observe()[0], games.rules))
    # Ten of the 38 cards that the player cannot see are in the other hand.
    assert {move.label.split()[-1] for move in moves if move.kind == "red"} == {"26%"}


@pytest.mark.parametrize(
    ("game", "hands", "moves", "reason"),
    [
        ("bieqi", ["AS", "AH AD"], ["AS"], "You have no cards left."),
        ("bieqi", ["AS", "AH AD"], ["pass"] * 4, "4 passes in a row ended the game. The fewest"),
        ("sevens", ["AS", "AH AD"], ["AS"], "You went out first."),
        ("paiqi", ["AS", "AH"], ["AS", "AH"], "Every hand is empty."),
    ],
)
def test_the_ending_says_why(game, hands, moves, reason):
    rules = se.Rules(game, 2)
    assert narrator(rules).why_it_ended(views(rules, hands, 0, moves)[-1]).startswith(reason)


def test_draw_ends_blocked_and_by_the_tiebreak():
    reasons, choice = set(), Choice("bieqi-draw", 2, "easy", {"tiebreak": "cards_played"})
    for seed in range(40):
        table = Sitting(Roster(), choice, np.random.SeedSequence(seed))
        while not table.over:
            table.play(table.view.legal[0])
        view, reason = table.view, table.narrator.why_it_ended(table.view)
        if 0 not in view.hand_sizes:
            assert not table.games.hands[0].any(0)[list(view.playable)].any()
            assert reason.startswith("Nobody holds a playable card")
            tiebreak = len(set(view.hand_sizes)) < len(set(view.played)) == 2
            assert ("more cards played" in reason) == tiebreak
            reasons.add(reason)
    assert len(reasons) == 2


@pytest.mark.parametrize(("game", "players"), [(game, 4) for game in se.GAMES] + [("bieqi", 2)])
def test_the_ranking_is_that_of_the_record(game, players, tmp_path):
    with serve() as client:
        state = play_out(client, deal(client, game, players))[-1]
        (tmp_path / "game.jsonl").write_bytes(ask(client, state, "record").content)
    (record,) = se.read_records(tmp_path / "game.jsonl")
    places = np.roll(record.places, -record.agents.index("you")).tolist()
    shown = {line["name"]: int(line["place"][0]) for line in state["ending"]["ranking"]}
    assert [shown[seat["name"]] for seat in state["scene"]["seats"]] == places
    outcome = "lost" if places[0] > 1 else "won" if places.count(1) == 1 else "tied"
    assert state["ending"]["outcome"] == outcome


def test_a_match_pays_for_places_and_for_time(tmp_path):
    with serve() as client:
        state = deal(client, "match", 3, "easy")
        assert state["match"]["bonus_by_tenth"][::5] == [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
        for number in range(1, 5):
            state = play_out(client, state, seconds=1.2)[-1]
            assert (state["match"]["round"], state["ending"]["final"]) == (number, number == 4)
            if number < 4:
                state = send(client, state, "rounds").json()
        (tmp_path / "match.jsonl").write_bytes(ask(client, state, "record").content)

    totals = np.zeros(3, int)
    for record in se.read_records(tmp_path / "match.jsonl"):
        games, you, bonuses = se.Engine(record.rules), record.agents.index("you"), [0, 0, 0]
        games.reset(deals=[record.deal])
        for action in record.actions:
            bonuses[games.seat[0]] += (action != PASS) * (8 if games.seat[0] == you else 6)
            games.step([action])
        earned = zip(record.places, bonuses, strict=True)
        points = [{1: 200 + bonus, 2: 100 + bonus // 2, 3: 0}[place] for place, bonus in earned]
        assert record.match.points == points
        totals += np.roll(points, -you)
    assert [seat["total"] for seat in state["scene"]["seats"]] == totals.tolist()
    notes = [line["note"] for line in state["ending"]["ranking"]]
    assert notes == [f"{total} points" for total in sorted(totals, reverse=True)]


def test_the_review_finds_the_move_that_lost():
    reviewed = 0
    for seed in range(8):
        table = Sitting(Roster(), Choice("bieqi", 2, "perfect"), np.random.SeedSequence(seed))
        turn, expected = 0, ""
        while not table.over:
            values, turn = se.action_values(table.games)[0], turn + 1
            action = int(values.argmax())
            losing = np.flatnonzero(values == -1)
            if turn > 2 and values.max() == 1 and len(losing):
                action, reviewed = int(losing[0]), reviewed + 1
                name, number = se.action_name(action, table.rules), len(table.games.history()) + 1
                expected = f"You threw it away on move {number}: {name} turns a win into a loss"
            table.play(action)
        text = hindsight.review(table)
        assert expected in text if expected else "slip" not in text and "threw" not in text
    assert 0 < reviewed < 8


def test_probabilities_are_the_trained_bots(monkeypatch):
    def load(name, rules):
        if name == "trained" and rules.players > 2:
            raise ValueError("None ships.")
        return LinearBot(rules) if name == "trained" else se.load_agent(name, rules)

    monkeypatch.setattr(opponents, "load_agent", load)
    table = Sitting(Roster(), Choice("bieqi", 2, "hard"), np.random.SeedSequence(0))
    expected = LinearBot(table.rules).probabilities(table.games.observe(), table.games.masks())[0]
    assert table.probabilities() == {a: expected[a] for a in np.flatnonzero(table.games.masks())}
    with serve() as client:
        state = deal(client, players=3)
        assert state["advice_note"] == "Advice from Hard (no trained bot here)"
        assert ask(client, state, "probabilities").json()["moves"]
        assert offer(client, players=3)["opponents"][3]["reason"].startswith("None ships")


def test_a_bot_that_fails_is_named_and_changes_nothing(tmp_path):
    source = tmp_path / "mine.py"
    source.write_text("calls = iter([52, 6, 52])\ndef shaky(seen, mask):\n    return next(calls)\n")
    offered = Roster([f"{source}:shaky"])
    with serve(offered) as client:
        state = deal(client, opponent=offered.start.opponent)
        if not state["log"]:
            state = move(client, state)
        response = send(client, state, action=PASS)
        assert response.status_code == 500
        assert response.json()["detail"].startswith("shaky failed in bieqi. It moved illegally.")
        assert ask(client, state).json() == state | {"frames": []}
        assert move(client, state, PASS)["log"][len(state["log"])] == "You pass."

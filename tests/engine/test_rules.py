"""Each rule and worked example, with literal values, in both engine modes."""

import functools

import numpy as np
import pytest

import sevens_env as se
from helpers.literal_games import CARD_NAMES, Table, deal_of

SEVENS = {"S7", "H7", "D7", "C7"}


@pytest.fixture(params=[True, False], ids=["fused", "numpy"])
def start(request):
    return functools.partial(Table, jit=request.param)


class TestCardsAndActions:
    def test_card_ids(self):
        assert [se.card(name) for name in ("♠A", "♠7", "♦7", "♣K", "Joker")] == [0, 6, 32, 51, 52]
        assert [se.card(name) for name in CARD_NAMES] == list(range(53))

    @pytest.mark.parametrize("name", ["♥10", "10♥", "♥T", "H10", "10H", "HT", "TH", "th", "h10"])
    def test_a_name_is_suit_and_rank_in_either_order_and_any_case(self, name):
        assert se.card(name) == 22

    @pytest.mark.parametrize(
        ("game", "players", "actions"),
        [
            ("sevens", 4, 53),
            ("joker", 4, 105),
            ("bieqi", 2, 53),
            ("bieqi-draw", 2, 53),
            ("fantan", 4, 53),
            ("paiqi", 4, 105),
        ],
    )
    def test_default_players_and_number_of_actions(self, game, players, actions):
        games = se.Engine(se.Rules(game), num_games=1, seed=0)
        assert games.hands.shape[1] == players
        assert games.masks().shape == (1, actions)

    def test_arms_do_not_wrap_within_a_suit_or_into_the_next(self, start):
        table = start("bieqi", ..., "SA HA DK CK")
        table.play("S8 pass S9 pass ST pass SJ pass SQ pass SK")
        assert table.legal == {"pass"}
        table.play("pass C6 pass C5 pass C4 pass C3 pass C2 pass CA")
        assert table.legal == {"pass"}

    def test_a_deal_by_name_equals_the_deal_by_id(self, start):
        table = start("joker", "D7 H6 Joker", "ST", ...)
        by_id = table.engine.hands.copy()
        hands = deal_of("joker", "D7 H6 Joker", "ST", ...)["hands"]
        table.engine.reset(deals=[{"hands": [[CARD_NAMES[c] for c in hand] for hand in hands]}])
        assert np.array_equal(table.engine.hands, by_id)

    def test_a_finished_game_offers_only_the_pass_and_ignores_its_action(self, start):
        table = start("bieqi", "S6", ...).play("S6")
        assert table.legal == {"pass"}
        table.engine.step(np.array([4]))
        assert (table.cards, table.places) == (SEVENS | {"S6"}, [1, 2])


class TestSevens:
    def test_sevens_go_down_and_the_holder_of_the_diamond_seven_starts(self, start):
        table = start("sevens", "S7 S6", "D7 H8 H9", ...)
        assert (table.cards, table.seat) == (SEVENS, 1)
        assert (table.hand(0), table.hand(1)) == ({"S6"}, {"H8", "H9"})
        assert [table.play(move).seat for move in ("H8", "C8", "pass")] == [2, 0, 1]

    def test_passing_while_able_to_play_is_allowed(self, start):
        assert start("sevens", "D7 H8 H9", ...).legal == {"H8", "pass"}

    def test_must_play_allows_only_forced_passes(self, start):
        table = start("sevens", "D7 H8 HK", ..., must_play=True)
        assert table.legal == {"H8"}
        assert table.play("H8 C8").legal == {"pass"}

    @pytest.mark.parametrize("hand", ["D7 S6 S4", "D7 S5 S4"], ids=["chosen", "forced"])
    @pytest.mark.parametrize(
        ("options", "passes"), [({}, 3), ({"passes": 0}, 0), ({"passes": 7}, 7)]
    )
    def test_one_pass_too_many_eliminates_and_lays_the_hand(self, start, hand, options, passes):
        table = start("sevens", hand, ..., **options)
        for card in ["H8", "H9", "HT", "HJ", "HQ", "HK", "H6"][:passes]:
            table.play(f"pass {card}")
        table.play("pass")
        assert table.places == [2, 1]
        assert table.hand(0) == set()
        assert table.cards >= set(hand.split())

    def test_playing_does_not_give_passes_back(self, start):
        table = start("sevens", "D7 S6 S5", ..., passes=1)
        assert table.play("pass H8 S6 H9 pass").places == [2, 1]

    def test_laid_cards_are_jumped_only_once_connected(self, start):
        table = start("sevens", "D7 S6 S5 S3", "S4 S2 HK", ..., passes=0).play("pass")
        assert table.cards == SEVENS | {"S3", "S5", "S6"}
        assert table.legal == {"S4", "pass"}
        table.play("S4 C8")
        assert (table.seat, table.legal) == (1, {"S2", "pass"})

    def test_finishers_fill_from_the_top_and_the_eliminated_from_the_bottom(self, start):
        table = start("sevens", "D7 SK", "S6", "SQ", "H8", ..., passes=0)
        assert table.play("pass S6 pass H8").places == [5, 1, 4, 2, 3]
        assert table.rewards == [-1, 1, -0.5, 0.5, 0]


class TestJoker:
    def test_the_joker_fills_a_gap_and_passes_to_its_holder(self, start):
        table = start("joker", "D7 H6 H4 SK Joker", "H5 S8 S9", ...).play("H6 S8 C8")
        assert np.flatnonzero(table.engine.masks()[0]).tolist() == [52, 53 + 16]
        table.play("+H4")
        assert table.cards == SEVENS | {"H6", "H5", "H4", "S8", "C8"}
        assert (table.hand(0), table.hand(1)) == ({"SK"}, {"S9", "Joker"})
        assert table.seat == 1

    def test_the_joker_jumps_laid_cards(self, start):
        table = start("joker", "D7 H5 H4", "H3 SK Joker", ..., passes=0).play("pass")
        assert table.legal == {"+H3", "pass"}
        assert table.play("+H3").cards == SEVENS | {"H6", "H5", "H4", "H3"}

    def test_the_joker_fills_one_gap_only_and_never_for_a_held_card(self, start):
        table = start("joker", "D7 H4 S6 S5 Joker", "SK", ..., joker="anytime")
        assert table.legal == {"S6", "pass"}

    def test_the_joker_never_stands_for_an_ace_or_a_king(self, start):
        laid = "D7 S8 S9 ST SJ SQ C6 C5 C4 C3 C2"
        table = start("joker", laid, "HA DK Joker", ..., passes=0).play("pass")
        assert table.legal == {"pass"}

    @pytest.mark.parametrize(
        ("hand", "options", "legal"),
        [
            ("S6 H5", {}, {"S6", "pass"}),
            ("S6 H5", {"joker": "anytime"}, {"S6", "+H5", "pass"}),
            ("S6 H5", {"joker": "anytime", "must_play": True}, {"S6", "+H5"}),
            ("SK H5", {"must_play": True}, {"+H5", "pass"}),
        ],
    )
    def test_when_a_joker_move_is_offered(self, start, hand, options, legal):
        assert start("joker", f"D7 Joker {hand}", "CK", ..., **options).legal == legal

    def test_a_joker_move_is_not_a_pass(self, start):
        table = start("joker", "D7 H5 SK Joker", "S8 S9", ..., passes=0).play("+H5 S8 C8")
        assert (table.seat, table.hand(0)) == (0, {"SK"})

    def test_the_last_holder_ranks_below_the_eliminated(self, start):
        table = start("joker", "D7 SK", "SQ", "S6", ..., passes=0)
        assert table.play("pass pass S6").places == [3, 2, 1, 4]

    def test_an_eliminated_holder_keeps_it_and_is_last(self, start):
        table = start("joker", "D7 SK", "SQ Joker", "S6", ..., passes=0)
        assert table.play("pass pass S6").places == [3, 4, 1, 2]
        assert table.hand(1) == {"Joker"}

    def test_playing_down_to_the_joker_leaves_at_once(self, start):
        table = start("joker", "D7 S6 Joker", "H8 H9", ...).play("S6 H8 C8")
        assert table.seat == 1
        assert table.play("H9").places == [3, 1, 2]

    def test_an_exchange_for_the_last_card_leaves_at_once(self, start):
        table = start("joker", "D7 H5 H4 Joker", "H6", ...).play("+H5")
        assert table.seat == 2
        assert table.play("C8 H4").places == [1, 3, 2]

    def test_one_move_can_take_the_last_players_out_together(self, start):
        table = start("joker", ..., "H5 Joker", "H6", passes=0)
        assert table.play("pass +H5").places == [2, 1, 3]


class TestBieqi:
    def test_sevens_are_down_and_seat_zero_may_play_or_pass(self, start):
        table = start("bieqi", "S6 S5 H8", ...)
        assert (table.cards, table.seat, table.legal) == (SEVENS, 0, {"S6", "H8", "pass"})

    def test_passes_are_not_limited_and_a_play_breaks_their_run(self, start):
        table = start("bieqi", "S6 S5 S4 S3 S2 SA", ...)
        for card in ("S6", "S5", "S4", "S3", "S2"):
            table.play(f"{card} pass pass pass")
        assert table.play("SA").places == [1, 2]
        assert table.rewards == [1, -1]

    def test_four_passes_in_a_row_end_it_and_fewer_cards_win(self, start):
        table = start("bieqi", ..., "SK HK").play("pass pass pass pass")
        assert (table.places, table.rewards) == ([2, 1], [-1, 1])

    def test_more_players_take_two_rounds_of_passes_and_equal_hands_share(self, start):
        assert start("bieqi", "SK", ..., "HA").play("pass " * 6).places == [1, 3, 1]

    def test_two_equal_hands_draw(self, start):
        hand = " ".join(card for card in CARD_NAMES[:26] if card not in SEVENS)
        table = start("bieqi", hand, ...).play("pass " * 4)
        assert (table.places, table.rewards) == ([1, 1], [0, 0])


class TestBieqiDraw:
    # Only ♠6 is playable.
    HANDS = ("S6 SA S2 S3 HA H2 H3 DA D2 D3", "SK SQ SJ HK HQ HJ DK DQ DJ CK")

    def test_a_play_draws_from_the_front_and_a_pass_does_not_draw(self, start):
        table = start("bieqi-draw", *self.HANDS, stock="S5 S4").play("S6 pass")
        assert table.hand(0) == set(self.HANDS[0].split()) - {"S6"} | {"S5"}
        assert table.hand(1) == set(self.HANDS[1].split())
        assert "S4" in table.play("S5").hand(0)

    def test_it_ends_when_nobody_can_play_after_the_draw(self, start):
        assert not start("bieqi-draw", *self.HANDS, stock="S5").play("S6").done
        assert start("bieqi-draw", *self.HANDS, stock="CA").play("S6").done

    @pytest.mark.parametrize(
        ("options", "moves", "places"),
        [({}, "S6", [1, 2]), ({}, "pass " * 4, [1, 1]), ({"tiebreak": "none"}, "S6", [1, 1])],
    )
    def test_cards_played_part_equal_hands(self, start, options, moves, places):
        assert start("bieqi-draw", *self.HANDS, stock="CA", **options).play(moves).places == places


class TestFanTan:
    def test_seat_zero_starts_on_an_empty_table_and_must_play(self, start):
        table = start("fantan", "S7 H7 S6 D8", ...)
        assert (table.cards, table.seat, table.legal) == (set(), 0, {"S7", "H7"})
        assert table.play("S7 D7").legal == {"H7", "S6", "D8"}

    @pytest.mark.parametrize("lead", [19, "H7", "7♥"])
    def test_the_lead_is_played_first_by_its_holder(self, start, lead):
        table = start("fantan", ..., "S7 H7 SK", lead=lead)
        assert (table.seat, table.legal) == (1, {"H7"})
        assert table.play("H7").legal == {"H6", "H8", "D7", "C7"}

    def test_a_stuck_player_passes_without_limit(self, start):
        table = start("fantan", "CK", ...)
        for card in ("S7", "H7", "D7", "S8", "S9", "ST", "SJ", "SQ", "SK"):
            assert table.legal == {"pass"}
            table.play(f"pass {card}")
        assert (table.done, table.hand(0)) == (False, {"CK"})

    @pytest.mark.parametrize(
        ("options", "places"), [({}, [1, 2, 3, 3, 5]), ({"penalty": "pips"}, [1, 3, 2, 3, 5])]
    )
    def test_an_empty_hand_ends_it_and_the_rest_rank_by_penalty(self, start, options, places):
        table = start("fantan", "S7", "SK", "SA S2", "HA HQ", ..., **options)
        assert table.play("S7").places == places


class TestPaiQi:
    def test_the_spade_seven_opens_and_then_playing_is_compulsory(self, start):
        table = start("paiqi", ..., "S7 H7 SK")
        assert (table.cards, table.seat, table.legal) == (set(), 1, {"S7"})
        assert table.play("S7").legal == {"S6", "S8", "D7", "C7"}

    def test_a_stuck_player_discards_any_card_and_cannot_pass(self, start):
        table = start("paiqi", ..., "S5 HK").play("S7")
        assert np.flatnonzero(table.engine.masks()[0]).tolist() == [53 + 4, 53 + 25]

    def test_cards_beyond_a_discard_are_dead_and_empty_hands_are_skipped(self, start):
        table = start("paiqi", ..., "S5").play("S7 +S5 S6")
        assert (table.seat, table.cards) == (0, {"S7", "S6"})
        assert table.legal == {"S8", "H7", "D7", "C7"}

    @pytest.mark.parametrize(
        ("second", "third", "places"), [("SA", "HK", [1, 2, 3]), ("SK", "HK", [1, 2, 2])]
    )
    def test_the_lower_sum_of_discards_ranks_higher(self, start, second, third, places):
        table = start("paiqi", ..., second, third).play(f"S7 +{second} +{third}")
        for _ in range(49):
            table.play(min(table.legal))
        assert table.places == places


@pytest.mark.parametrize(
    ("hands", "places", "by_place", "by_win"),
    [
        (("SA", "S2 S3", "HA H2 H3"), [1, 2, 3, 4], [3, 1, -1, -3], [3, -1, -1, -1]),
        (("SA", "S2", "HA H2"), [1, 1, 3, 4], [2, 2, -1, -3], [1, 1, -1, -1]),
        (("SA", "S2 S3", "HA H2"), [1, 2, 2, 4], [3, 0, 0, -3], [3, -1, -1, -1]),
        (("SA", "S2", "S3"), [1, 1, 1, 4], [1, 1, 1, -3], [1 / 3, 1 / 3, 1 / 3, -1]),
    ],
)
def test_rewards_in_thirds(start, hands, places, by_place, by_win):
    for options, thirds in (({}, by_place), ({"reward": "win"}, by_win)):
        table = start("bieqi", *hands, ..., **options).play("pass " * 8)
        assert table.places == places
        assert table.rewards == pytest.approx([n / 3 for n in thirds], abs=1e-6)

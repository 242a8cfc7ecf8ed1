"""The loops that grow a game's tree by one move, and carry values back over that move.

A history's moves lie together, from ``starts[i]`` up to ``starts[i + 1]``, in the order of their
actions. Its `keys` and its `reach` have a column for each seat, and a last one for what is common
to all: what happened in the open, and the chance of the cards.
"""

from sevens_env.backend import Array, Kernel, count, rule
from sevens_env.bots.knowledge import known_in_game
from sevens_env.bots.strategies import chance_of, odds, size_of
from sevens_env.cards import JOKER, PASS, SPECIAL
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.chance import branch
from sevens_env.engine.rules.dealing import begin
from sevens_env.engine.rules.legal import legal_moves
from sevens_env.engine.rules.scoring import reward
from sevens_env.engine.rules.step import step
from sevens_env.engine.state import Flags, Game, flags_at, game_at, player_at, write_byte

EMPTY = -1


@rule
def note_what_is_seen(rules: Flags, game: Game, before: Array, keys: Array) -> None:
    """Extend the hashes of all that each seat has held, and of all that has been in the open."""
    shown = branch(before[rules.players], game.table | game.seat << 56)
    for seat in range(rules.players):
        player = player_at(game, seat)
        joker = game.joker_seen & (player.hand >> JOKER)
        shown = branch(shown, player.last_move | count(player.hand) << 54 | joker << 60)
        keys[seat] = branch(before[seat], player.hand)
    keys[rules.players] = shown


@rule
def draw_next(rules: Flags, game: Game, card: int) -> None:
    """Put this card of the stock on its top."""
    write_byte(game, rules.stock_order_at, count(game.stock) - 1, card + 1)


@rule
def draws_after(game: Game, action: int) -> int:
    """The cards that the mover may draw after an action: none, or the stock's."""
    return 0 if action == PASS else game.stock


@Kernel.one_by_one
def start_games(
    start: int, stop: int, flags: Array, rows: Array, hands: Array, keys: Array
) -> None:
    """Deal these hands into blank rows."""
    rules = flags_at(flags, 0)
    for i in range(start, stop):
        game = game_at(rows, i)
        for seat in range(rules.players):
            player_at(game, seat).dealt = hands[i, seat]
            keys[i, seat] = branch(hands[i, seat], 0)
        begin(rules, game)
        note_what_is_seen(rules, game, keys[i], keys[i])


@Kernel.one_by_one
def count_moves(start: int, stop: int, flags: Array, rows: Array, starts: Array) -> None:
    """Write where each history's moves start."""
    rules = flags_at(flags, 0)
    for i in range(start, stop):
        starts[i + 1] = starts[i] + size_of(legal_moves(rules, game_at(rows, i)))


@Kernel.one_by_one
def list_moves(
    start: int, stop: int, flags: Array, rows: Array, starts: Array, actions: Array
) -> int:
    """Write each move's action, and count the histories that the moves lead to."""
    rules, children = flags_at(flags, 0), 0
    for i in range(start, stop):
        game = game_at(rows, i)
        plain, special = legal_moves(rules, game)
        for move in range(starts[i], starts[i + 1]):
            if plain:
                actions[move], plain = lowest_index(plain), plain & (plain - 1)
            else:
                actions[move], special = SPECIAL + lowest_index(special), special & (special - 1)
            children += max(1, count(draws_after(game, actions[move])))
    return children


@Kernel.one_by_one
def number_information_states(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    keys: Array,
    table: Array,
    seats: Array,
    leaders: Array,
) -> int:
    """Find, for each history, the first that its mover cannot tell from it. Count those firsts.

    `table` is `EMPTY` throughout, and its length is a power of two above the batch's.
    """
    common, last, found = flags_at(flags, 0).players, len(table) - 1, 0
    for i in range(start, stop):
        seat = seats[i] = game_at(rows, i).seat
        own, shown = keys[i, seat], keys[i, common]
        slot = (own ^ shown) & last
        while table[slot] != EMPTY:
            if keys[table[slot], seat] == own and keys[table[slot], common] == shown:
                break
            slot = (slot + 1) & last
        if table[slot] == EMPTY:
            table[slot], found = i, found + 1
        leaders[i] = table[slot]
    return found


@Kernel.one_by_one
def rule_bot_chances(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    bots: Array,
    starts: Array,
    actions: Array,
    chances: Array,
) -> None:
    """Write the chance of each move, in the seats for which `bots` has a rule bot's code."""
    rules = flags_at(flags, 0)
    for i in range(start, stop):
        game = game_at(rows, i)
        if bots[game.seat] and starts[i + 1] - starts[i] > 1:
            given = odds(rules, bots[game.seat], known_in_game(rules, game))
            for move in range(starts[i], starts[i + 1]):
                chances[move] = chance_of(given, actions[move])


@rule
def add_rewards(rules: Flags, game: Game, reach: Array, worths: Array, values: Array) -> None:
    """Add a finished game to each seat's value and, with that seat's own chances out, its worth."""
    for seat in range(rules.players):
        worth = reward(rules, game, seat)
        for other in range(rules.players + 1):
            worth *= 1.0 if other == seat else reach[other]
        worths[seat] += worth
        values[seat] += worth * reach[seat]


@Kernel.one_by_one
def grow(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    keys: Array,
    reach: Array,
    starts: Array,
    actions: Array,
    chances: Array,
    new_rows: Array,
    new_keys: Array,
    new_reach: Array,
    made_by: Array,
    worths: Array,
    values: Array,
) -> int:
    """Make every move with every draw. Score the games that end, and keep and count the others."""
    rules, kept = flags_at(flags, 0), 0
    for i in range(start, stop):
        game = game_at(rows, i)
        for move in range(starts[i], starts[i + 1]):
            draws = draws_after(game, actions[move])
            ways = max(1, count(draws))
            for _ in range(ways):
                for word in range(rows.shape[1]):
                    new_rows[kept, word] = rows[i, word]
                for column in range(rules.players + 1):
                    new_reach[kept, column] = reach[i, column]
                new_reach[kept, game.seat] *= chances[move]
                child = game_at(new_rows, kept)
                if draws:
                    draw_next(rules, child, lowest_index(draws))
                    new_reach[kept, rules.players] /= ways
                    draws &= draws - 1
                step(rules, child, actions[move])
                if child.in_play:
                    note_what_is_seen(rules, child, keys[i], new_keys[kept])
                    made_by[kept], kept = move, kept + 1
                else:
                    add_rewards(rules, child, new_reach[kept], worths[move], values)
    return kept


@Kernel.one_by_one
def back_up(
    start: int,
    stop: int,
    seats: Array,
    leaders: Array,
    starts: Array,
    made_by: Array,
    later: Array,
    worths: Array,
    totals: Array,
    out: Array,
) -> None:
    """Write each history's worth to each seat's best response, from that of the `later` ones.

    A worth is weighted by everyone else's chance of getting there, so others' moves simply add up.
    The mover takes the action with the highest total over its information state.
    """
    for child in range(len(made_by)):
        for seat in range(out.shape[1]):
            worths[made_by[child], seat] += later[child, seat]
    for i in range(start, stop):
        for move in range(starts[i], starts[i + 1]):
            totals[starts[leaders[i]] + move - starts[i]] += worths[move, seats[i]]
    for i in range(start, stop):
        first, best = starts[leaders[i]], 0
        for choice in range(starts[i + 1] - starts[i]):
            best = choice if totals[first + choice] > totals[first + best] else best
            for seat in range(out.shape[1]):
                out[i, seat] += worths[starts[i] + choice, seat]
        out[i, seats[i]] = worths[starts[i] + best, seats[i]]

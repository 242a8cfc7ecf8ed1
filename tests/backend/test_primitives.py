"""Every primitive means the same in NumPy and fused, on values that no rule happens to use too."""

import itertools

import numpy as np
import pytest

from sevens_env import backend as b
from sevens_env.engine.state import game_at, player_at, word_at

VALUES = [0, 1, 2, 4, 10, -1, -7, 300, 2**52 + 5, 2**63 - 1, -(2**63)]
TRIPLES = np.array(list(itertools.product(VALUES, repeat=3)))
RESULTS = ["where", "of truths", "of constants", "count", "wrapped", "only", "field"]


@b.Kernel
def on_values(start, stop, given, out, fractions):
    held = 0
    for i in b.each(start, stop):
        x, y, z = given[i, 0], given[i, 1], given[i, 2]
        out[i, 0] = b.where(x, y, z)
        out[i, 1] = b.where(x, y > 0, z > 0)
        out[i, 2] = b.where(x, 10, 0)
        out[i, 3] = b.count(x) + b.count(y > 0)
        out[i, 4] = b.signed(b.unsigned(x) * b.unsigned(y))
        if b.some(x):
            word_at(b.only(game_at(out, i), x), 5).value = b.only(y, x) ^ b.only(3, x)
        word_at(game_at(out, i), 6).value = player_at(game_at(out, i), x & 1).hand
        fractions[i] = b.where(x, b.where(y, -1.0, np.inf), b.where(z, 0.1, 1 / 3))
        held += b.total(x)
    return held


@b.Kernel
def on_cells(start, stop, given, cells, drafted, out):
    for i in b.each(start, stop):
        row, draft, x, y = b.cells_at(cells, i), b.blank_cells(drafted, i), given[i, 0], given[i, 1]
        for target in (row, draft):
            b.write_cards(target, 0, x)
            b.write_cards(target, 52, y)
            b.write_cell(target, 104, x)
            b.write_cell(target, 105, y > 0)
        b.store(draft)
        b.write_bytes(row, 106, y, game_at(given, i), 1)
        out[i, 0], out[i, 1] = b.read_cards(row, 106), b.read_cell(row, 104)


def test_values():
    def run(jit):
        out, fractions = np.arange(len(TRIPLES) * 48).reshape(-1, 48), np.zeros(len(TRIPLES))
        return on_values.run(len(out), TRIPLES, out, fractions, jit=jit), out, fractions

    (held, out, fractions), plain = run(True), run(False)
    assert held == plain[0] == np.count_nonzero(TRIPLES[:, 0])
    for column, name in enumerate(RESULTS):
        assert np.array_equal(out[:, column], plain[1][:, column]), name
    assert np.array_equal(fractions, plain[2])
    assert np.array_equal(out[:, 0], np.where(*TRIPLES.T))


@pytest.mark.parametrize(("condition", "chosen"), [(4, 10), (-1, 10), (0, 0), (True, 10)])
def test_where_of_single_numbers(condition, chosen):
    assert b.where(condition, 10, 0) == chosen


def test_cells():
    def run(jit):
        cells, drafted = np.full((2, len(TRIPLES), 160), 9, np.int8)
        out = np.zeros((len(TRIPLES), 2), np.int64)
        on_cells.run(len(out), np.tile(TRIPLES, 3), cells, drafted, out, jit=jit)
        assert np.array_equal(cells[:, :106], drafted[:, :106])
        return cells, drafted, out

    assert all(map(np.array_equal, run(True), run(False)))

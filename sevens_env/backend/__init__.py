"""The only code that knows that a rule can run in two ways.

Fused by Numba, a rule sees one game and every value is an integer. Run by NumPy, it sees many
games and every value is an array. A rule that keeps to these habits means the same in both:

- Branch on the rules freely. On a game's data use `where`, or `some` with `only`.
- Join truths with ``&`` and ``|``, negate them by comparing, and never add two together.
- Write ``x = x | y``, not ``x |= y``, on a local name: in NumPy that changes the caller's array.
  On a record's field it is safe.
- Keep sets of cards non-negative when counting them, and shifts below 64.
"""

from sevens_env.backend.cells import (
    Cells,
    blank_cells,
    cells_at,
    read_cards,
    read_cell,
    store,
    write_cards,
    write_cell,
)
from sevens_env.backend.compiling import Kernel, each, rule
from sevens_env.backend.pool import MAX_THREADS, in_threads
from sevens_env.backend.records import Record, only, part_reader, row_reader
from sevens_env.backend.values import (
    Array,
    as_field,
    count,
    signed,
    some,
    total,
    unsigned,
    where,
)

__all__ = [
    "MAX_THREADS",
    "Array",
    "Cells",
    "Kernel",
    "Record",
    "as_field",
    "blank_cells",
    "cells_at",
    "count",
    "each",
    "in_threads",
    "only",
    "part_reader",
    "read_cards",
    "read_cell",
    "row_reader",
    "rule",
    "signed",
    "some",
    "store",
    "total",
    "unsigned",
    "where",
    "write_cards",
    "write_cell",
]

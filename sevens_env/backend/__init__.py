"""The only code that knows that a rule can run in two ways.

Fused by Numba, a rule sees one game and every value is an integer. Run by NumPy, it sees many
games and every value is an array. A rule that keeps to these habits means the same in both:

- Branch on the rules freely. On a game's data use `where`, or `some` with `only`.
- Join truths with ``&`` and ``|``, negate them by comparing, and never add two together.
- Write ``x = x | y``, not ``x |= y``, on a local name: in NumPy that changes the caller's array.
  On a record's field it is safe.
- Keep shifts below 64.
"""

from sevens_env.backend.cells import (
    Cells,
    blank_cells,
    cells_at,
    read_cards,
    read_cell,
    store,
    write_bytes,
    write_cards,
    write_cell,
)
from sevens_env.backend.compiling import CAN_COMPILE, Kernel, compiled, each, rule
from sevens_env.backend.parts import part_writer
from sevens_env.backend.pool import MAX_THREADS, in_threads
from sevens_env.backend.records import Record, bytes_of, only, part_reader, row_reader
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
    "CAN_COMPILE",
    "MAX_THREADS",
    "Array",
    "Cells",
    "Kernel",
    "Record",
    "as_field",
    "blank_cells",
    "bytes_of",
    "cells_at",
    "compiled",
    "count",
    "each",
    "in_threads",
    "only",
    "part_reader",
    "part_writer",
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
    "write_bytes",
    "write_cards",
    "write_cell",
]

"""Check the sequences that a score is made from."""

from collections.abc import Sequence
from typing import Any

from puretree.base.errors import DataError
from puretree.data.column_checks import Cells, checked_cells, checked_weights
from puretree.data.frames import raw_column


def complete_column(source: Any, what: str, size: int | None = None) -> Cells:
    """Return values of one type with none missing: `size` of them, or at least one."""
    cells = checked_cells(raw_column(source, what).cells, what)
    expect_length(cells.values, what, size)
    if None in cells.values:
        raise DataError(f"row {cells.values.index(None)} of {what} is missing")
    return cells


def row_weights(weights: Any, size: int) -> tuple[float, ...]:
    """Return a weight for each row, 1 if none is given."""
    if weights is None:
        return (1,) * size
    cells = raw_column(weights, "weights").cells
    expect_length(cells, "weights", size)
    return checked_weights(cells)


def expect_length(items: Sequence[Any], what: str, size: int | None) -> None:
    if size is None and not items:
        raise DataError(f"{what} is empty, so there is nothing to score")
    if size is not None and len(items) != size:
        raise DataError(f"y_true has {size} rows, but {what} has {len(items)}")

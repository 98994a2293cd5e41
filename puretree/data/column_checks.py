"""Check the cells of one column, and bring equal values to one form."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from puretree.base.errors import DataError, brief
from puretree.base.limits import MAX_WEIGHT
from puretree.base.scalars import TYPE_NAMES, Value, scalar, tidy
from puretree.data.frames import RawColumn, dates_as_text


class Cells(NamedTuple):
    """Python's own values of one type, or None; `holds` names the type, unless all are missing."""

    values: tuple[Value, ...]
    holds: str | None
    texts: set[str] | None = None
    """The distinct values, if they are text."""

    @property
    def are_numbers(self) -> bool:
        return self.holds == TYPE_NAMES[float]


def own_values(name: str, column: RawColumn) -> RawColumn:
    """Return a frame's or records' column with Python's own values, None where they are missing, and dates as text."""
    types = set(map(type, column.cells)) - {type(None)}
    if types <= TYPE_NAMES.keys():
        if float not in types or (str not in types and _surely_finite(column.cells)):
            return column
        return column._replace(cells=[cell if cell == cell else None for cell in column.cells])
    column = dates_as_text(column)
    cells: list[Value] = []
    try:
        cells.extend(map(scalar, column.cells))
    except DataError as error:
        raise DataError(f"row {len(cells)}, column {name!r}: {error}") from None
    return column._replace(cells=cells)


def checked_cells(cells: Sequence[Value], where: str) -> Cells:
    """Check a column: no foreign type, no mix of types, and no infinity."""
    if cells and type(cells[0]) is str:  # Categories repeat, so it is quicker to check each only once.
        with suppress(TypeError):
            if set(map(type, texts := set(cells) - {None})) == {str}:
                return Cells(tuple(cells), "text", texts)
    types = set(map(type, cells)) - {type(None)}
    if (
        not types <= TYPE_NAMES.keys()
        or (float in types and (str in types or bool in types))
        or (float in types and not _surely_finite(cells))
    ):
        cells = [_checked_cell(cell, number, where) for number, cell in enumerate(cells)]
        types = set(map(type, cells)) - {type(None)}
    names = {TYPE_NAMES[kind] for kind in types}
    if len(names) > 1:
        first = {TYPE_NAMES.get(type(cells[at])): at for at in reversed(range(len(cells)))}
        one, other, *_ = sorted(first[name] for name in names)
        raise DataError(
            f"{where} mixes {' and '.join(sorted(names))}: row {one} has {brief(cells[one])} and "
            f"row {other} has {brief(cells[other])}; convert it to one type"
        )
    return Cells(tuple(cells), names.pop() if names else None)


def _surely_finite(numbers: Sequence[Value]) -> bool:
    try:
        return bool(-inf < sum(filter(None, numbers)) < inf)
    except OverflowError:
        return False


def _checked_cell(cell: object, number: int, where: str) -> Value:
    try:
        value = scalar(cell)
    except DataError as error:
        raise DataError(f"row {number}, {where}: {error}") from None
    if type(value) is float and abs(value) == inf:
        raise DataError(f"row {number}, {where}: {value} cannot be learned from; use a finite number or None")
    return value


def as_labels(cells: Cells) -> tuple[Value, ...]:
    """Give equal numbers one spelling, so that a label does not depend on which row came first.

    >>> as_labels(Cells((1.0, 1, 2.5), "numbers"))
    (1, 1, 2.5)
    """
    if not cells.are_numbers or float not in (types := set(map(type, cells.values))):
        return cells.values
    if int in types:
        return tuple(int(x) if type(x) is float and x.is_integer() else x for x in cells.values)
    return tuple(map(scalar, cells.values))


def checked_weights(weights: Sequence[Value]) -> tuple[float, ...]:
    """Check that weights are numbers, none negative and not all zero."""
    values = checked_cells(weights, "the weights").values
    for number, weight in enumerate(values):
        if type(weight) not in (int, float) or not 0 <= weight <= MAX_WEIGHT:
            found = brief(weights[number])
            raise DataError(f"row {number} has the weight {found}; use a number from 0 to {MAX_WEIGHT}")
    if not any(values):
        raise DataError("all weights are zero; at least one row must have weight")
    return tuple(map(tidy, values))

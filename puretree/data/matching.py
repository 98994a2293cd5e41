"""Read a column as one of a model's features. Files, frames and records all come through here."""

from collections.abc import Sequence
from warnings import warn

from puretree.base.errors import DataError, DataWarning, brief, listing
from puretree.base.scalars import Value
from puretree.data.column_checks import own_values
from puretree.data.raw_table import Column
from puretree.data.spelling import Vocabulary, cell_text, meaning
from puretree.data.text_column import NUMBER_MARKERS, Lines, TextColumn, missing_numbers, missing_texts, place
from puretree.model.features import Feature
from puretree.model.reading import Reading

MUCH_UNKNOWN = 0.2  # The share of a column's cells.


class UnknownValues(DataWarning):
    """Much of a column that a model tests holds values that it has never seen."""


def matched(feature: Feature, column: Column, reading: Reading, lines: Lines = None) -> tuple[Value, ...]:
    """Return the cells as values of the feature's type, with None where they are missing.

    >>> from puretree.data.frames import RawColumn
    >>> matched(Feature("month", "category", ("01", "02")), RawColumn([2, 1.0, 13, None]), Reading())
    ('02', '01', '13', None)
    """
    by_cell: dict[Value, Value]
    if isinstance(column, TextColumn):
        if feature.holds_numbers:
            return column.without_quotes().as_numbers()
        cells, by_cell = column.cells, {"": None}
    else:
        cells, by_cell = own_values(feature.name, column).cells, {}
        if feature.holds_numbers:
            return _numbers(feature.name, cells, reading, lines)
    matcher = _Matcher(feature, reading)
    for cell in dict.fromkeys(cells):
        if cell not in by_cell:
            try:
                by_cell[cell] = matcher.value(cell)
            except DataError as error:
                raise DataError(f"{place(lines, cells.index(cell))}, column {feature.name!r}: {error}") from None
    if feature.is_text and all(cell is value for cell, value in by_cell.items()):
        return tuple(cells)
    return tuple(map(by_cell.__getitem__, cells))


def _numbers(name: str, cells: Sequence[Value], reading: Reading, lines: Lines) -> tuple[Value, ...]:
    if str in set(map(type, cells)):
        texts = TextColumn(name, [cell if type(cell) is str else "" for cell in cells], lines, reading)
        cells = [number if type(cell) is str else cell for cell, number in zip(cells, texts.as_numbers())]
    if markers := missing_numbers(reading):
        return tuple(None if cell in markers else cell for cell in cells)
    return tuple(cells)


class _Matcher:
    """Finds the category that a cell stands for."""

    def __init__(self, feature: Feature, reading: Reading) -> None:
        self._feature, self._known = feature, set(feature.values)
        self._missing, self._missing_numbers = missing_texts(reading), missing_numbers(reading)
        self._always_missing = reading.missing or ()
        # Among the values that a partial feature does not list, some may differ from a listed one only in case.
        fold_case = not feature.partial if reading.fold_case is None else reading.fold_case
        self._vocabulary = Vocabulary(feature.values, fold_case=fold_case)
        self._is_exact = feature.partial and feature.name in reading.lookalikes and not fold_case

    def value(self, cell: Value) -> Value:
        feature, is_text = self._feature, type(cell) is str
        if cell is None or (text := cell_text(cell)) in self._always_missing:
            return None
        if is_text and cell in self._known:
            return cell
        close = [] if is_text and self._is_exact else self._vocabulary.spelt_by(cell)
        if text in self._missing and text not in map(cell_text, close):
            return None
        if len(close) == 1:
            return close[0]
        if meaning(cell) in self._missing_numbers or (feature.is_boolean and text.lower() in NUMBER_MARKERS):
            return None
        if feature.is_boolean:
            if meaning(cell) not in (0, 1):
                raise DataError(f"{brief(cell)} is neither true nor false")
            return bool(meaning(cell))
        if is_text or not feature.holds:
            return cell
        if close:
            raise DataError(f"{brief(cell)} could be any of the categories {listing(close)}; read the column as text")
        if not feature.partial and not self._vocabulary.has_numbers:
            raise DataError(f"it holds text, not {brief(cell)}; its categories are {listing(feature.values, limit=5)}")
        return text


def unknown_values(feature: Feature, cells: Sequence[Value]) -> list[Value]:
    """Return the categories that the model has surely never seen. A partial feature does not list all that it saw."""
    if feature.partial or not feature.values:
        return []
    return sorted(set(cells).difference(feature.values, [None]))


def warn_if_much_is_unknown(feature: Feature, cells: Sequence[Value]) -> None:
    if unknown := unknown_values(feature, cells):
        count, filled = sum(map(set(unknown).__contains__, cells)), len(cells) - cells.count(None)
        if count >= MUCH_UNKNOWN * filled:
            warn(
                f"column {feature.name!r} has categories that the model has not seen in {count} of {filled} cells, "
                f"such as {listing(unknown, limit=5)}; it knows {listing(feature.values, limit=5)}",
                UnknownValues,
                stacklevel=5,
            )

"""Turn whatever holds rows (sequences, mappings, arrays, pandas or Polars frames) into columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from puretree.base.errors import DataError, brief, listing


class RawColumn(NamedTuple):
    """Unchecked cells and, if the source calls them categories, the values that it declares."""

    cells: Sequence[Any]
    declared: Sequence[Any] | None = None


def is_frame(source: object) -> bool:
    return all(hasattr(source, name) for name in ("__len__", "columns", "dtypes"))


def as_list(source: Any, what: str) -> list[Any]:
    """Return the items of an iterable, an array or a series."""
    for method in ("tolist", "to_list"):
        if hasattr(source, method) and getattr(source, "ndim", 1) != 0 and not _holds_times(source):
            return list(getattr(source, method)())
    if isinstance(source, Mapping | set | frozenset) or not isinstance(source, Iterable):
        raise DataError(f"{what} must be a sequence, not a {type(source).__name__}")
    return list(source)


def _holds_times(array: Any) -> bool:
    # NumPy's tolist turns some dates into integers, which would then pass for measurements.
    return getattr(getattr(array, "dtype", None), "kind", None) in ("M", "m")


def raw_column(source: Any, what: str) -> RawColumn:
    """Return the cells of one column. A categorical series keeps its kind and its declared values."""
    if is_frame(source):
        if len(source.columns) != 1:
            raise DataError(f"{what} must be one column, not {len(source.columns)}")
        source = source[source.columns[0]]
    dtype = getattr(source, "dtype", None)
    if type(dtype).__name__ in ("CategoricalDtype", "Enum"):
        return RawColumn(as_list(source, what), as_list(dtype.categories, what))  # type: ignore[union-attr]
    return RawColumn(as_list(source, what))


def frame_labels(frame: Any) -> dict[str, Any]:
    """Return a frame's own label for each column name."""
    labels = {str(label): label for label in frame.columns}
    if len(labels) < len(frame.columns):
        raise DataError(f"two columns of the frame have one name: {listing(frame.columns)}")
    return labels


def raw_columns(source: Any, names: Sequence[str] | None) -> tuple[dict[str, RawColumn], int]:
    """Return the columns by name, and the number of rows.

    `names` names the cells of sequences, and selects and orders the keys of mappings and frames.
    """
    if is_frame(source):
        labels = frame_labels(source)
        for name in names or ():
            if name not in labels:
                raise DataError(f"the frame has no column {name!r}; it has {listing(labels)}")
        chosen = labels if names is None else names
        return {name: raw_column(source[labels[name]], name) for name in chosen}, len(source)
    rows = as_list(source, "rows")
    if not rows:
        raise DataError("there are no rows")
    read = _mapping_columns if hasattr(rows[0], "keys") else _sequence_columns
    return read(rows, names), len(rows)


def _mapping_columns(rows: list[Any], names: Sequence[str] | None) -> dict[str, RawColumn]:
    for number, row in enumerate(rows):
        if not hasattr(row, "keys"):
            raise DataError(f"row {number} is {brief(row)}, but row 0 is a mapping")
    if names is None:
        orders = dict.fromkeys(tuple(row.keys()) for row in rows)
        names = list(dict.fromkeys(chain.from_iterable(orders)))
        for name in names:
            if not isinstance(name, str):
                raise DataError(f"a column's name must be text, not {brief(name)}")
        if len(orders) > 1:  # The first row's order would make the tree depend on the order of the rows.
            names = sorted(names)
    wanted = set(names)
    for number, row in enumerate(rows):
        if absent := wanted.difference(row.keys()):
            raise DataError(f"row {number} has no {listing(sorted(absent))}; give None for a missing value")
    return {name: RawColumn([row[name] for row in rows]) for name in names}


def _sequence_columns(rows: list[Any], names: Sequence[str] | None) -> dict[str, RawColumn]:
    if not {list, tuple}.issuperset(map(type, rows)):
        for number, row in enumerate(rows):
            if isinstance(row, str | bytes) or not isinstance(row, Iterable) or hasattr(row, "keys"):
                raise DataError(f"row {number} must be a sequence of cells, such as [1.5], not {brief(row)}")
        names = getattr(rows[0], "_fields", None) if names is None else names
        rows = [as_list(row, f"row {number}") for number, row in enumerate(rows)]
    width = len(rows[0] if names is None else names)
    if set(map(len, rows)) != {width}:
        number = next(number for number, row in enumerate(rows) if len(row) != width)
        expected = f"row 0 has {width}" if names is None else f"there are {width} names"
        raise DataError(f"row {number} has {len(rows[number])} cells, but {expected}")
    cells = tuple(chain.from_iterable(rows))
    names = [f"x{at}" for at in range(width)] if names is None else names
    return {name: RawColumn(cells[at::width]) for at, name in enumerate(names)}

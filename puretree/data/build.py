"""`dataset`: from rows in memory to a checked `Dataset`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from puretree.base.errors import DataError, OptionError, brief, listing
from puretree.base.limits import MAX_CLASSES, MAX_COLUMNS, MAX_TARGET
from puretree.base.options import one_of
from puretree.base.scalars import Value
from puretree.data.column_checks import Cells, as_labels, checked_cells, checked_weights
from puretree.data.frames import RawColumn, raw_column, raw_columns
from puretree.data.table import Dataset
from puretree.model.features import Feature
from puretree.model.values import FrozenMap, Task, distinct

MOST_NUMERIC_CLASSES = 30


def dataset(
    rows: Any,
    targets: Any = None,
    *,
    target: str | None = None,
    names: Iterable[str] | None = None,
    categorical: Iterable[str] = (),
    weights: Any = None,
    task: Task | None = None,
) -> Dataset:
    """Check rows and make a `Dataset` of them.

    Rows are sequences, mappings, an array or a frame. Give `targets`, one for each row, or name the `target`
    column. Text and booleans are categories, and so are the number columns named in `categorical`.

    >>> dataset([[20, "sun"], [60, None]], ["go", "stay"], names=["age", "sky"]).features[1]
    Feature(name='sky', kind='category', values=('sun',))
    >>> dataset([{"age": 20, "pay": 1.5}, {"age": 60, "pay": 4.0}], target="pay").task
    'regression'
    """
    if target is not None and not isinstance(target, str):
        raise OptionError(f"target is a column's name, not {brief(target)}; give the values as targets")
    chosen = None if names is None else name_list(names, "names")
    if chosen is not None and len(set(chosen)) < len(chosen):
        raise DataError(f"two columns have one name: {listing(chosen)}")
    columns, size = raw_columns(rows, chosen)
    if targets is not None:
        if isinstance(targets, str) and targets in columns and len(targets) != size:
            raise OptionError(f"to take the targets from a column, write target={targets!r}")
        if target in columns:
            raise OptionError(f"give targets or the target column {target!r}, not both")
        outcomes = raw_column(targets, "targets")
        series_name = getattr(targets, "name", None)
        if target is None:
            target = series_name if isinstance(series_name, str) and series_name else "y"
            if target == series_name and target in columns:
                raise DataError(f"the target {target!r} is among the rows' columns too; write target={target!r}")
            while target in columns:
                target += "_"
    elif target is None:
        raise OptionError("give targets, one for each row, or name the target column with target=")
    elif target not in columns:
        raise DataError(f"there is no target column {brief(target)}; the columns are {listing(columns)}")
    else:
        outcomes = columns.pop(target)
    for name in name_list(categorical, "categorical"):
        if name == target:
            task = task or "classification"
        elif name not in columns:
            raise OptionError(f"categorical names {name!r}, but the columns are {listing(columns)}")
        elif columns[name].declared is None:
            columns[name] = RawColumn(columns[name].cells, ())
    amounts = None if weights is None else raw_column(weights, "weights").cells
    for what, given in ("targets", outcomes.cells), ("weights", amounts):
        if given is not None and len(given) != size:
            raise DataError(f"there are {size} rows but {len(given)} {what}")
    return assemble(columns, target, outcomes, amounts, task)


def name_list(names: Iterable[str], option: str) -> list[str]:
    """Return the texts that an option lists; a lone text counts as one."""
    found = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if not all(isinstance(name, str) for name in found):
        raise OptionError(f"{option} must list texts, such as column names, not {brief(names)}")
    return list(map(str, found))


def assemble(
    columns: Mapping[str, RawColumn],
    target: str,
    outcomes: RawColumn,
    weights: Sequence[Any] | None = None,
    task: Task | None = None,
    skipped: Mapping[str, str] = FrozenMap(),
) -> Dataset:
    """Check columns of equal length, and decide their kinds and the task."""
    one_of(None, "classification", "regression")("task", task)
    if not outcomes.cells:
        raise DataError("there are no rows")
    if len(columns) > MAX_COLUMNS:
        raise DataError(f"there are {len(columns):,} columns; the limit is {MAX_COLUMNS:,}")
    checked = [_feature(name, column) for name, column in columns.items()]
    labels = checked_cells(outcomes.cells, f"the target {target!r}")
    if not all(labels.values) and None in labels.values:
        raise DataError(f"row {labels.values.index(None)} has no target {target!r}; leave the row out")
    task = task or ("classification" if outcomes.declared is not None else infer_task(labels))
    classes: tuple[Value, ...] = ()
    if task == "classification":
        targets = as_labels(labels)
        classes = _ordered(labels.texts or targets, outcomes.declared, target)
        if len(classes) > MAX_CLASSES:
            raise DataError(f"the target {target!r} has {len(classes):,} classes; the limit is {MAX_CLASSES:,}")
    else:
        targets = labels.values
        check_numeric(targets, target)
    return Dataset(
        features=tuple(feature for feature, _ in checked),
        columns=tuple(cells for _, cells in checked),
        target=target,
        targets=targets,
        weights=(1,) * len(targets) if weights is None else checked_weights(weights),
        task=task,
        classes=classes,
        skipped=FrozenMap(skipped),
    )


def check_numeric(targets: Sequence[Value], target: str) -> None:
    """Refuse targets of one type that regression cannot take."""
    if type(targets[0]) not in (int, float):
        raise DataError(f"regression needs numbers, but the target {target!r} holds {brief(targets[0])}")
    extreme = max(max(targets), min(targets), key=abs)
    if abs(extreme) > MAX_TARGET:
        raise DataError(
            f"row {targets.index(extreme)} has the target {brief(extreme)}, out of the range of ±{MAX_TARGET} "
            f"in which a variance is sure to fit a float; rescale {target!r}"
        )


def _feature(name: str, column: RawColumn) -> tuple[Feature, tuple[Value, ...]]:
    cells = checked_cells(column.cells, f"column {name!r}")
    if column.declared is None and cells.holds == "numbers":
        return Feature(name, "number"), cells.values
    values = as_labels(cells)
    return Feature(name, "category", _ordered(cells.texts or values, column.declared, name)), values


def _ordered(values: Collection[Value], declared: Sequence[Value] | None, name: str) -> tuple[Value, ...]:
    if declared:
        return distinct(declared, f"the declared values of {name!r}")
    return tuple(sorted(set(values) - {None}))


def infer_task(labels: Cells) -> Task:
    """Return "regression" for numbers with fractions or with many values."""
    if labels.holds != "numbers":
        return "classification"
    values = set(labels.values)
    many = len(values) > MOST_NUMERIC_CLASSES
    return "regression" if many or any(value % 1 for value in values) else "classification"

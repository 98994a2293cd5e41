"""A second table, read with a model's columns, kinds and values."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from attrs import evolve

from puretree.base.errors import DataError, listing
from puretree.base.scalars import Foreign, Value, field_names
from puretree.data.column_checks import checked_weights
from puretree.data.frames import RawColumn, as_list, frame_labels, raw_column, raw_columns
from puretree.data.matching import matched
from puretree.data.raw_table import RawTable, column_finder
from puretree.data.table import Dataset
from puretree.model.features import Feature
from puretree.model.forest import Model, expect_model


def dataset_like(model: Model, rows: Foreign, targets: Foreign = None, weights: Foreign = None) -> Dataset:
    """Make a `Dataset` with a model's features and task from another `Dataset`, a frame, records or sequences.

    Every row is kept. The targets are those given, or those of the target's column, or else None.

    >>> from puretree import Leaf, Split, Subset, Tree
    >>> tree = Tree(Split(Subset("month", {"01"}, {"02"}), (Leaf("cold"), Leaf("mild"))))
    >>> dataset_like(tree, [{"month": 2, "y": "mild"}]).rows
    (('02',),)
    """
    features, outcome = expect_model(model).features, model.outcome
    table = memory_table(model, rows, [*(feature.name for feature in features), model.target])
    columns = dict(table.columns)
    for what, given in ("targets", targets), ("weights", weights):
        if given is not None and len(cells := raw_column(given, what).cells) != table.size:
            raise DataError(f"there are {table.size} rows but {len(cells)} {what}")
    if targets is not None:
        columns[model.target] = raw_column(targets, "targets")
    table = evolve(table, columns=columns)

    def read(feature: Feature) -> tuple[Value, ...]:
        try:
            return memory_cells(feature, table, rows if feature is not outcome or targets is None else None)
        except DataError:
            if feature is outcome or feature.name in model.tested:
                raise
            return (None,) * table.size  # As in `predict`, a column that no split tests may be of another type.

    data = _dataset(model, list(map(read, features)), read(outcome))
    if isinstance(rows, Dataset):
        data = evolve(data, weights=rows.weights, groups=rows.groups, skipped=rows.skipped)
    return data if weights is None else evolve(data, weights=checked_weights(raw_column(weights, "weights").cells))


def memory_table(model: Model, rows: Foreign, wanted: Sequence[str]) -> RawTable:
    """Return those of the wanted columns that the rows have, under the model's names. It must have the tested ones."""
    available: Mapping[str, Foreign]
    if isinstance(rows, Dataset):
        available = {feature.name: cells for feature, cells in zip(rows.features, rows.columns)}
        available, size = {rows.target: rows.targets, **available}, len(rows)
        wanted_as = {model.target: rows.target}
        found = find_columns(model, available, wanted) | (wanted_as if model.target in wanted else {})
        columns = {name: RawColumn(available[own]) for name, own in found.items()}
    elif (labels := frame_labels(rows)) is not None:
        available, size = labels, len(rows)
        found = find_columns(model, labels, wanted)
        columns = {name: raw_column(rows[labels[own]], own) for name, own in found.items()}
    else:
        listed = as_list(rows, "rows")
        has_names = listed and (hasattr(listed[0], "keys") or field_names(listed[0]))
        if not has_names and model.by_name:
            raise DataError("this tree was written without features, so a row must be a mapping of names to cells")
        available, size, _ = raw_columns(listed, None if has_names else [feature.name for feature in model.features])
        columns = {name: available[own] for name, own in find_columns(model, available, wanted).items()}
    for name in model.tested:
        if name not in columns:
            raise DataError(f"there is no column {name!r}, which the tree tests (found {listing(available)})")
    return RawTable(columns, size, reading=model.reading)


def memory_cells(feature: Feature, table: RawTable, source: object) -> tuple[Value, ...]:
    """Match a column of `memory_table` with a feature. Where a `Dataset` has that very feature, nothing is in doubt."""
    if isinstance(source, Dataset) and feature.name in table.columns:
        own = next((each for each in source.features if each.name == feature.name), None)
        if own is not None and _agree(feature, own) and not table.reading.missing:
            return tuple(table.columns[feature.name].cells)
    return _cells(feature, table)


def _agree(feature: Feature, own: Feature) -> bool:
    same_type = (own.is_text, own.is_boolean) == (feature.is_text, feature.is_boolean)
    if feature.partial:
        return not feature.values or same_type
    return own == feature or (same_type and own.is_number == feature.is_number and {*own.values} <= {*feature.values})


def find_columns(model: Model, names: Collection[str], wanted: Iterable[str]) -> dict[str, str]:
    """Return the table's name for each wanted column that it has."""
    find, own = column_finder(names), {model.target, *(feature.name for feature in model.features)}
    found = {name: find(name) for name in wanted}
    # A column of another letter case may be another feature's, by its very name.
    return {name: at for name, at in found.items() if at is not None and (at == name or at not in own)}


def table_like(model: Model, table: RawTable) -> Dataset:
    """Match a file's columns, which have the model's names already. One that is absent is missing throughout."""
    data = _dataset(model, [_cells(feature, table) for feature in model.features], _cells(model.outcome, table))
    return evolve(data, reading=table.reading)


def _cells(feature: Feature, table: RawTable) -> tuple[Value, ...]:
    if feature.name not in table.columns:
        return (None,) * table.size
    return matched(feature, table.columns[feature.name], table.reading, table.lines)


def _dataset(model: Model, columns: Sequence[tuple[Value, ...]], targets: tuple[Value, ...]) -> Dataset:
    return Dataset(
        features=tuple(map(_widened, model.features, columns)),
        columns=tuple(columns),
        target=model.target,
        targets=targets,
        weights=(1,) * len(targets),
        task=model.task,
        classes=_widened(model.outcome, targets).values,
        reading=model.reading,
    )


def _widened(feature: Feature, cells: Sequence[Value]) -> Feature:
    """Add the categories that only this table has. They have no place in an order."""
    if feature.is_number or not (fresh := set(cells).difference(feature.values, [None])):
        return feature
    return Feature(feature.name, feature.kind, (*feature.values, *Feature(feature.name, feature.kind, fresh).values))

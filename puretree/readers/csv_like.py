"""Read a CSV file with a tree's columns and kinds, in batches."""

from collections.abc import Iterator, Sequence
from itertools import count, islice, starmap
from warnings import warn

from puretree.base.errors import DataError, DataWarning, listing
from puretree.base.scalars import Value
from puretree.data.table import Dataset
from puretree.model.features import Feature
from puretree.model.tree import Tree, expect_tree
from puretree.readers.csv_checks import check_decimal_points
from puretree.readers.csv_records import (
    NO_HEADER_HINT,
    TITLE_HINT,
    CsvOptions,
    Record,
    Sheet,
    column_finder,
    read_sheet,
)
from puretree.readers.sources import Source, reading
from puretree.readers.text_column import TextColumn

BATCH_CELLS = 50_000


def csv_batches(
    source: Source, tree: Tree, options: CsvOptions, *, whole: bool = False, targets: bool = True
) -> Iterator[Dataset]:
    """Yield every row of the file, in at least one `Dataset`, and in just one if `whole`."""
    gaps: list[int] = []

    def on_gap(line: int) -> None:
        if not gaps:
            gaps.append(line)
            warn(f"left out rows of empty cells, the first on line {line}, so later rows move up", DataWarning, 2)

    with reading(source, options.encoding) as lines:
        yield from sheet_batches(read_sheet(lines, options, on_gap), tree, options, whole=whole, targets=targets)


def sheet_batches(
    sheet: Sheet, tree: Tree, options: CsvOptions, *, whole: bool, targets: bool = True
) -> Iterator[Dataset]:
    """Do the work of `csv_batches` on records of any origin."""
    outcome = expect_tree(tree).outcome
    *positions, target_position = _positions(sheet, tree, options)
    size = None if whole else 1 + BATCH_CELLS // max(len(sheet.names), len(positions))
    batch = list(islice(sheet.records, size))
    wanted = [*zip(tree.features, positions), (outcome, target_position if targets else None)]
    for turn in count():
        texts = [(_column(feature, at, batch, options), feature) for feature, at in wanted]
        if not turn:
            check_decimal_points(sheet, [column for column, feature in texts if feature.kind == "number"])
        *columns, labels = starmap(_read, texts)
        yield Dataset(
            features=tuple(map(_widened, tree.features, columns)),
            columns=tuple(columns),
            target=tree.target,
            targets=labels,
            weights=(1,) * len(batch),
            task=tree.task,
            classes=_widened(outcome, labels).values,
        )
        if not (batch := list(islice(sheet.records, size))):
            return


def _positions(sheet: Sheet, tree: Tree, options: CsvOptions) -> list[int | None]:
    """Return the column of each feature and then of the target, or None for one that is absent."""
    width = len(tree.features)
    if options.header is False:
        if tree.by_name or len(sheet.names) not in (width, width + 1):
            raise DataError(
                f"line {sheet.line} has {len(sheet.names)} cells; with no header the columns must be the "
                f"tree's {width} declared features in order, and then perhaps the target"
            )
        return [*range(width), width if len(sheet.names) > width else None]
    names = [*(feature.name for feature in tree.features), tree.target]
    own = set(names)
    find = column_finder([name or f"column {at + 1}" for at, name in enumerate(sheet.names)])
    positions = []
    for name in names:
        at = find(name)
        if at is not None and sheet.names[at] != name and sheet.names[at] in own:
            at = None  # That column is another feature's, by its very name.
        if at is None and name in tree.tested:
            raise DataError(
                f"line {sheet.line} has no column {name!r}, which the tree tests; it has {listing(sheet.names)}. "
                f"Rename a column, {TITLE_HINT} or, {NO_HEADER_HINT}"
            )
        positions.append(at)
    return positions


def _column(feature: Feature, at: int | None, batch: Sequence[Record], options: CsvOptions) -> TextColumn:
    cells = [""] * len(batch) if at is None else [cells[at] for _, cells in batch]
    return TextColumn(feature.name, cells, [line for line, _ in batch], options)


def _read(column: TextColumn, feature: Feature) -> tuple[Value, ...]:
    if feature.holds == "numbers":
        return column.as_numbers()
    return column.as_booleans() if feature.holds == "booleans" else column.as_categories(feature.values)


def _widened(feature: Feature, cells: Sequence[Value]) -> Feature:
    """Add the categories that only this file has."""
    if feature.kind == "number" or not (fresh := set(cells).difference(feature.values, [None])):
        return feature
    return Feature(feature.name, feature.kind, (*feature.values, *sorted(fresh)))

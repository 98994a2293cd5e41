"""`read_csv`: from a file as people save it to a `Dataset`."""

from collections.abc import Iterable

from puretree.base.errors import DataError, OptionError, listing
from puretree.data.frames import RawColumn
from puretree.data.table import Dataset
from puretree.model.tree import Tree
from puretree.model.values import Task
from puretree.readers.column_choice import column_chooser, finish
from puretree.readers.column_kinds import holds_numbers, reason_to_skip
from puretree.readers.csv_checks import check_decimal_points, check_footer, check_header
from puretree.readers.csv_like import csv_batches
from puretree.readers.csv_records import TITLE_HINT, CsvOptions, Sheet, read_sheet
from puretree.readers.sources import Source, reading
from puretree.readers.text_column import TextColumn


def read_csv(
    source: Source,
    *,
    target: str | None = None,
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    weights: str | None = None,
    task: Task | None = None,
    like: Tree | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    header: bool | None = None,
    footer: bool | None = None,
    skip_lines: Iterable[int] = (),
    decimal: str | None = None,
    thousands: str | None = None,
    missing: Iterable[str] | None = None,
    fold_case: bool | None = None,
) -> Dataset:
    """Read a path (`.gz` too) or an open text file. The target is the last column unless it is named.

    With `like`, the file is read with that tree's columns and kinds, every row is kept, and the target may be
    absent. docs/data.md explains each option.

    >>> from io import StringIO
    >>> read_csv(StringIO("code;size;y\\n007;1.5;a\\n07;NA;b\\n")).rows
    (('007', 1.5), ('07', None))
    """
    options = CsvOptions(
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        footer=footer,
        skip_lines=skip_lines,
        decimal=decimal,
        thousands=thousands,
        missing=missing,
        fold_case=fold_case,
    )
    if like is not None:
        if any((target, categorical, numeric, ignore, keep, weights, task)):
            raise OptionError("like= takes the target, columns, kinds and task from the tree; name none of them")
        [data] = csv_batches(source, like, options, whole=True)
        return data
    with reading(source, encoding) as lines:
        sheet = read_sheet(lines, options)
        columns = _text_columns(sheet, options)
        choose = column_chooser([column.name for column in columns])
        texts, numbers = choose("categorical", categorical), choose("numeric", numeric)
        if both := texts & numbers:
            raise OptionError(f"{listing(columns[at].name for at in both)} cannot be categorical and numeric")
        ignored, forced = choose("ignore", ignore), choose("keep", keep) | texts | numbers
        weighing = choose("weights", () if weights is None else [weights])
        others = [at for at in range(len(columns)) if at not in ignored and at not in weighing]
        [goal] = choose("target", [target]) if target is not None else others[-1:] or [len(columns) - 1]
        if goal in weighing:
            raise OptionError(f"{columns[goal].name!r} cannot be both the target and the weights")
        if task == "regression":
            numbers.add(goal)
        check_decimal_points(sheet, [columns[at] for at in others if at not in texts])

        def read(at: int) -> RawColumn:
            if at in numbers:
                return RawColumn(columns[at].as_numbers())
            if at not in texts and holds_numbers(columns[at]):
                remedy = "; if the column holds categories, name it in categorical= (--categorical)"
                return RawColumn(columns[at].as_numbers(remedy))
            return RawColumn(columns[at].as_categories())

        features, skipped = {}, {}
        for at in others:
            if at != goal and at not in forced and (reason := reason_to_skip(columns[at], sheet.names[at])):
                skipped[columns[at].name] = reason
            elif at != goal:
                features[columns[at].name] = read(at)
        amounts = _weights(columns[min(weighing)]) if weighing else None
        return finish(features, columns[goal].name, read(goal), columns[goal].lines, skipped, task, amounts)


def _weights(column: TextColumn) -> tuple[float, ...]:
    weights = column.as_numbers()
    for line, weight in zip(column.lines, weights):
        if weight is None or weight < 0:
            raise DataError(f"line {line}, column {column.name!r}: a weight must be a number of at least 0")
    return weights


def _text_columns(sheet: Sheet, options: CsvOptions) -> list[TextColumn]:
    lines: list[int] = []
    cells: list[str] = []
    for line, record in sheet.records:
        lines.append(line)
        cells += record
    width = len(sheet.names)
    if width < 2:
        raise DataError(
            f"line {sheet.line} has one column, and a table needs a feature and a target; "
            f"name the delimiter with delimiter= (--delimiter), or {TITLE_HINT}"
        )
    if not lines:
        raise DataError(f"there are no rows below the header on line {sheet.line}")
    columns = [
        TextColumn(name or f"column {at + 1}", cells[at::width], lines, options) for at, name in enumerate(sheet.names)
    ]
    if len({column.name for column in columns}) < width:
        raise DataError(f"line {sheet.line}: a column has no name; name it, or {TITLE_HINT}")
    if options.header is None:
        check_header(sheet, columns)
    if options.header is False and not columns[-1].texts:  # A delimiter at the end of each line.
        columns.pop()
    if options.footer is None:
        check_footer(columns)
    return columns

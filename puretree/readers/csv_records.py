"""How a CSV file is written, and how its lines split into a header and records of that width."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple
from unicodedata import normalize

from attrs import field, frozen

from puretree.base.errors import DataError, OptionError, brief, listing
from puretree.base.limits import MAX_COLUMNS
from puretree.base.options import one_of, option, whole
from puretree.data.build import name_list


def _line_numbers(numbers: Iterable[int]) -> frozenset[int]:
    if not isinstance(numbers, Iterable):
        raise OptionError(f"skip_lines must list line numbers, such as [1, 2], not {brief(numbers)}")
    listed = list(numbers)
    for number in listed:
        whole(1)("each of skip_lines", number)
    return frozenset(listed)


def _markers(markers: Iterable[str] | None) -> frozenset[str] | None:
    return None if markers is None else frozenset(marker.strip() for marker in name_list(markers, "missing"))


def _one_character(name: str, value: Any) -> None:
    if value is not None and not (isinstance(value, str) and len(value) == 1 and value not in '"\r\n\0'):
        raise OptionError(f"{name} must be one character, and not a quote or line end, not {brief(value)}")


@frozen(kw_only=True)
class CsvOptions:
    """The options of `read_csv` that hold for any file. Where one is None, a doubtful file is refused."""

    encoding: str = "utf-8"
    delimiter: str | None = option(None, _one_character)
    header: bool | None = option(None, one_of(None, True, False))
    footer: bool | None = option(None, one_of(None, True, False))
    skip_lines: frozenset[int] = field(default=frozenset(), converter=_line_numbers)
    decimal: str | None = option(None, one_of(None, ".", ","))
    thousands: str | None = option(None, one_of(None, ",", ".", " ", "'"))
    missing: frozenset[str] | None = field(default=None, converter=_markers)
    fold_case: bool | None = option(None, one_of(None, True, False))

    def __attrs_post_init__(self) -> None:
        if self.decimal and self.decimal == self.thousands:
            raise OptionError(f"decimal and thousands cannot both be {self.decimal!r}")


Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells as they stand."""

TITLE_HINT = "leave out title lines with skip_lines= (--skip-lines)"
NO_HEADER_HINT = "if the file has no header, say header=False (--no-header)"
FOOTER_HINT = "say footer=True (--footer) to leave it out, or footer=False (--no-footer) if it is data"

_DELIMITERS = ",;\t|"
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt)\b.{0,12}", re.IGNORECASE)


class Sheet(NamedTuple):
    """A file's column names ("" where it gives none), the header's line, the delimiter and the records."""

    names: list[str]
    line: int
    delimiter: str
    records: Iterator[Record]


def clean(cell: str) -> str:
    """Drop the spaces around a cell, and compose its accents."""
    return normalize("NFC", cell.strip())


def read_sheet(lines: Iterable[str], options: CsvOptions, on_gap: Callable[[int], object] = int) -> Sheet:
    """Read the header now, and the records on demand. `on_gap` gets the line of empty cells between records."""
    if options.skip_lines:
        lines = ("\n" if number in options.skip_lines else line for number, line in enumerate(lines, 1))
    rest = iter(lines)
    sample: list[str] = []
    filled = 0
    for line in rest:
        if line.strip(_DELIMITERS + " \n"):
            filled += 1
        elif not filled:
            line = "\n"
        sample.append(line)
        if filled == 20 or len(sample) == 10_000:
            break
    delimiter = options.delimiter or _delimiter(sample)
    records = _records(chain(sample, rest), delimiter, on_gap)
    first = next(records, None)
    if first is None:
        raise DataError("the file is empty")
    line_number, cells = first
    if len(cells) > MAX_COLUMNS:
        raise DataError(f"line {line_number} has {len(cells):,} columns; the limit is {MAX_COLUMNS:,}")
    if options.header is False:
        names = [f"x{at}" for at in range(len(cells))]
        records = chain([first], records)
    else:
        names = _header(line_number, cells)
    return Sheet(names, line_number, delimiter, _body(records, names, line_number, options.footer))


def _delimiter(sample: Sequence[str]) -> str:
    """Return the delimiter, of those in the first row, that gives the most rows that row's width."""

    def fit(delimiter: str) -> tuple[bool, int, int]:
        try:
            rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
            widths = [len(row) for row in rows if "".join(row).strip()] or [1]
        except csv.Error:
            widths = [1]
        return widths[0] > 1, widths.count(widths[0]), widths[0]

    best = max(_DELIMITERS, key=fit)
    return best if fit(best)[0] else ","


def _records(lines: Iterable[str], delimiter: str, on_gap: Callable[[int], object]) -> Iterator[Record]:
    held: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            held.append(line)
            yield line
        held.append("")

    start, gap = 1, 0
    reader = csv.reader(watched(), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            # A lenient reader allows spaces after a quote, but would let a stray quote swallow whole rows.
            if len(held) > 1:
                next(csv.reader(held, delimiter=delimiter, skipinitialspace=True, strict=True))
            if cells and (cells[0].strip() or "".join(cells).strip()):
                if gap:
                    on_gap(gap)
                gap = 0
                yield start, cells
            elif held[0].strip():
                gap = gap or start
            held.clear()
            start = reader.line_num + 1
    except csv.Error as error:
        cause = f"a cell is past the limit of {csv.field_size_limit():,} characters, or " * ("limit" in str(error))
        raise DataError(f"line {start}: {cause}a quote is not closed where its cell ends") from None


def _header(line: int, cells: Sequence[str]) -> list[str]:
    names = list(map(clean, cells))
    while not names[-1]:
        names.pop()
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise DataError(
            f"line {line}: two columns have the name {listing(repeated)}; rename one, {TITLE_HINT} or, {NO_HEADER_HINT}"
        )
    return names


def _body(records: Iterator[Record], names: list[str], header_line: int, footer: bool | None) -> Iterator[Record]:
    """Yield records of the header's width, each a step late, so that the last can be treated apart."""
    width = len(names)
    previous: Record | None = None
    totals = 0
    is_total = False
    for record in records:
        if previous is not None:
            yield _fitted(previous, width, header_line)
        previous = record
        label = record[1][0].strip() or next(cell for cell in map(str.strip, record[1]) if cell)
        is_total = label[0] in "gGsStT" and _TOTAL.fullmatch(label) is not None
        totals += is_total
    if previous is not None and not footer:
        if is_total and totals == 1 and footer is None and previous[0] > header_line + 2:
            raise DataError(f"line {previous[0]} looks like a row of totals; {FOOTER_HINT}")
        yield _fitted(previous, width, header_line)


def _fitted(record: Record, width: int, header_line: int) -> Record:
    line, cells = record
    if len(cells) == width:
        return record
    if len(cells) > width and not "".join(cells[width:]).strip():
        return line, cells[:width]
    raise DataError(
        f"line {line} has {len(cells)} cells, but line {header_line} has {width}: {brief(cells)}; quote a cell "
        "that holds the delimiter, name another with delimiter= (--delimiter), or leave out a title or note "
        "line with skip_lines= (--skip-lines)"
    )


def column_finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """Return a function from a name to its column: that of the very name, or else of another letter case.

    >>> column_finder(["AGE", "pay"])("age"), column_finder(["AGE", "age"])("age")
    (0, 1)
    """
    exact = {name: at for at, name in enumerate(names)}
    folded = defaultdict(list)
    for at, name in enumerate(names):
        folded[name.casefold()].append(at)

    def find(name: str) -> int | None:
        if (at := exact.get(name, exact.get(clean(name)))) is not None:
            return at
        matches = folded.get(clean(name).casefold(), [])
        if len(matches) > 1:
            raise DataError(f"{name!r} could be any of the columns {listing(names[at] for at in matches)}")
        return matches[0] if matches else None

    return find

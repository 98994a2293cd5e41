"""`read_arff`: Weka's format, with declared values in their declared order."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from attrs import evolve

from puretree.base.errors import DataError, brief, listing
from puretree.base.limits import MAX_COLUMNS
from puretree.base.scalars import Value
from puretree.data.frames import RawColumn
from puretree.data.table import Dataset
from puretree.model.tree import Tree
from puretree.model.values import Task
from puretree.readers.column_choice import column_chooser, finish
from puretree.readers.column_kinds import reason_to_skip
from puretree.readers.csv_like import sheet_batches
from puretree.readers.csv_records import CsvOptions, Sheet
from puretree.readers.sources import Source, reading
from puretree.readers.text_column import TextColumn, parse_numbers

# A quoted text, a brace or bare word, a comment, or a quote that nothing closes. Commas only separate.
_TOKEN = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([{}]|[^\s,{}%'"]+)|(%.*)|(['"])""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Token(NamedTuple):
    text: str
    quoted: bool = False


_OPEN, _CLOSE, _MISSING = map(_Token, "{}?")


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: tuple[str, ...] = ()


def read_arff(
    source: Source,
    *,
    target: str | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    task: Task | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read a dense ARFF file. The target is the last attribute unless it is named.

    >>> from io import StringIO
    >>> text = "@relation r\\n@attribute n numeric\\n@attribute y {yes,no}\\n@data\\n1,no\\n?,yes\\n"
    >>> data = read_arff(StringIO(text))
    >>> data.rows, data.classes
    (((1,), (None,)), ('yes', 'no'))
    """
    with reading(source, encoding) as text:
        attributes, lines, cells, weights = _parse(text)
        choose = column_chooser([attribute.name for attribute in attributes])
        ignored, forced = choose("ignore", ignore), choose("keep", keep)
        [goal] = choose("target", [attributes[-1].name if target is None else target])
        features, skipped = {}, {}
        for at, attribute in enumerate(attributes):
            if at != goal and at not in ignored:
                if at not in forced and (reason := _reason_to_skip(attribute, cells[at], lines)):
                    skipped[attribute.name] = reason
                else:
                    features[attribute.name] = _column(attribute, cells[at], lines)
        outcomes = _column(attributes[goal], cells[goal], lines)
        return finish(features, attributes[goal].name, outcomes, lines, skipped, task, weights)


def arff_like(source: Source, tree: Tree, encoding: str = "utf-8") -> Dataset:
    """Read every row with a tree's columns and kinds, as `read_csv(like=tree)` does."""
    with reading(source, encoding) as text:
        attributes, lines, cells, weights = _parse(text)
        for attribute, column in zip(attributes, cells):
            _column(attribute, column, lines)
        records = zip(lines, ([cell or "" for cell in row] for row in zip(*cells)))
        sheet = Sheet([attribute.name for attribute in attributes], 1, ",", records)
        [data] = sheet_batches(sheet, tree, CsvOptions(missing=(), fold_case=False), whole=True)
    return evolve(data, weights=tuple(weights))


def _parse(text: Iterable[str]) -> tuple[list[_Attribute], list[int], list[tuple[str | None, ...]], list[float]]:
    statements = ((line, tokens) for line, raw in enumerate(text, 1) if (tokens := _tokens(line, raw)))
    attributes = _header(statements)
    lines, rows, weights = [], [], []
    for line, tokens in statements:
        weight: float | None = 1
        if len(tokens) > 3 and tokens[-3] == _OPEN and tokens[-1] == _CLOSE:
            weight = parse_numbers([tokens[-2].text]).get(tokens[-2].text)
            del tokens[-3:]
        if weight is None or weight < 0:
            raise DataError(f"line {line}: the weight in braces must be a number of at least 0")
        lines.append(line)
        rows.append(_row(line, tokens, attributes))
        weights.append(weight)
    if not rows:
        raise DataError("there are no rows after @data")
    return attributes, lines, list(zip(*rows)), weights


def _tokens(line: int, raw: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(normalize("NFC", raw)):
        single, double, bare, _comment, unclosed = match.groups()
        if unclosed:
            raise DataError(f"line {line}: a quote is not closed")
        if bare:
            tokens.append(_Token(bare))
        elif single is not None or double is not None:
            text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), single or double or "")
            tokens.append(_Token(text, quoted=True))
    return tokens


def _header(statements: Iterator[tuple[int, list[_Token]]]) -> list[_Attribute]:
    attributes: dict[str, _Attribute] = {}
    for line, tokens in statements:
        keyword = tokens[0].text.lower()
        if keyword == "@data" and attributes:
            return list(attributes.values())
        if keyword == "@attribute" and len(tokens) > 2:
            if tokens[1].text in attributes:
                raise DataError(f"line {line}: two attributes have the name {brief(tokens[1].text)}")
            if len(attributes) == MAX_COLUMNS:
                raise DataError(f"line {line} is past the limit of {MAX_COLUMNS:,} columns")
            attributes[tokens[1].text] = _attribute(line, tokens[1].text, tokens[2:])
        elif keyword != "@relation":
            raise DataError(f"line {line}: expected @attribute, a name and a type, not {brief(tokens[0].text)}")
    raise DataError("there is no @data line; is this an ARFF file?")


def _attribute(line: int, name: str, tokens: list[_Token]) -> _Attribute:
    if tokens[0] == _OPEN:
        values = tuple(token.text for token in tokens[1:-1])
        if tokens[-1] != _CLOSE or not values or len(set(values)) < len(values):
            raise DataError(f"line {line}: {brief(name)} must list its values between braces, each once")
        return _Attribute(name, "nominal", values)
    kind = tokens[0].text.lower()
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise DataError(f"line {line}: attributes of the type {brief(tokens[0].text)} are not supported")
    return _Attribute(name, kind if kind in ("string", "date") else "numeric")


def _row(line: int, tokens: list[_Token], attributes: list[_Attribute]) -> list[str | None]:
    if tokens[0] == _OPEN:
        raise DataError(f"line {line}: sparse rows are not supported; save the file in dense form")
    if len(tokens) != len(attributes):
        raise DataError(f"line {line} has {len(tokens)} values, but there are {len(attributes)} attributes")
    return [None if token == _MISSING else token.text for token in tokens]


def _column(attribute: _Attribute, cells: tuple[str | None, ...], lines: list[int]) -> RawColumn:
    texts = [text for text in dict.fromkeys(cells) if text is not None]
    meanings: dict[str, Value]
    if attribute.kind == "numeric":
        meanings, wanted = parse_numbers(texts), "a finite number"
    else:
        meanings, wanted = ({text: text for text in attribute.values or texts}, f"in {listing(attribute.values)}")
    for text in texts:
        if text not in meanings:
            raise DataError(
                f"line {lines[cells.index(text)]}, column {attribute.name!r}: {brief(text)} is not {wanted}"
            )
    return RawColumn([None if text is None else meanings[text] for text in cells], attribute.values or None)


def _reason_to_skip(attribute: _Attribute, cells: tuple[str | None, ...], lines: list[int]) -> str | None:
    if attribute.kind == "date":
        return "it holds dates"
    if attribute.kind == "nominal" and any(cells):  # Its values are declared, so they are meant as categories.
        return None
    column = TextColumn(attribute.name, [text or "" for text in cells], lines, CsvOptions())
    return reason_to_skip(column, attribute.name)

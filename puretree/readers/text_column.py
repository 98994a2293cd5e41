"""One column of a CSV file, and its cells read as numbers or as categories."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from math import inf
from unicodedata import normalize

from puretree.base.errors import DataError, brief
from puretree.base.scalars import Value
from puretree.readers.csv_records import CsvOptions, clean

_MISSING = frozenset({"", "?"})
_MISSING_NUMBERS = frozenset({"na", "n/a", "nan", "null", "#n/a"})
_SPACES = " \u00a0\u202f\u2009"
_LONGEST_INTEGER = 4000  # Python refuses to read much longer ones.
_NOTATIONS = ((".", ","), (",", None), (",", "."), (".", " "), (",", " "), (".", "'"))


@cache
def _number_pattern(decimal: str, thousands: str | None) -> re.Pattern[str]:
    point = re.escape(decimal)
    separator = f"[{_SPACES if thousands == ' ' else thousands}]"
    digits = rf"(?:[1-9]\d{{0,2}}(?:{separator}\d{{3}})+|\d+)" if thousands else r"\d+"
    return re.compile(rf"[+-]?(?:{digits}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?", re.ASCII)


def parse_numbers(texts: Iterable[str], decimal: str = ".", thousands: str | None = None) -> dict[str, float]:
    """Return the value of each text that is a finite number in this notation.

    >>> parse_numbers(["1.234,5", "7", "inf", "1_0"], decimal=",", thousands=".")
    {'1.234,5': 1234.5, '7': 7}
    """
    found = list(filter(_number_pattern(decimal, thousands).fullmatch, texts))
    plain = found
    if decimal != "." or thousands:
        table = str.maketrans(decimal, ".", _SPACES if thousands == " " else thousands or "")
        plain = [text.translate(table) for text in found]
    numbers = {}
    for text, digits in zip(found, plain):
        whole = digits.lstrip("+-").isdigit() and len(digits) <= _LONGEST_INTEGER
        number = int(digits) if whole else float(digits)
        if -inf < number < inf:
            numbers[text] = number
    return numbers


def in_other_notations(texts: Iterable[str]) -> list[str]:
    """Return the texts that would be numbers with a decimal comma or a thousands separator."""
    patterns = [_number_pattern(*notation) for notation in _NOTATIONS]
    return [text for text in texts if text[-1].isdigit() and any(pattern.fullmatch(text) for pattern in patterns)]


def notation_hint(texts: Sequence[str], given: CsvOptions) -> str | None:
    """Name the options, of those that agree with the `given` ones, under which all these texts are numbers."""
    hints = [
        " and ".join(
            [f"decimal={decimal!r} (--decimal {decimal})"] * (decimal != ".")
            + [f'thousands={thousands!r} (--thousands "{thousands}")'] * bool(thousands)
        )
        for decimal, thousands in _NOTATIONS
        if given.decimal in (None, decimal) and given.thousands in (None, thousands)
        if all(map(_number_pattern(decimal, thousands).fullmatch, texts))
    ]
    return ", or ".join(hints[:2]) or None


def spelling_key(text: str) -> str:
    """Return what is left of a category without its letter case, width and final period."""
    return normalize("NFKC", text).casefold().removesuffix(".")


class TextColumn:
    """The raw cells of a column. Work is done once for each distinct cell."""

    def __init__(self, name: str, cells: Sequence[str], lines: Sequence[int], options: CsvOptions) -> None:
        self.name, self.cells, self.lines, self.options = name, cells, lines, options
        self._cleaned = {cell: clean(cell) for cell in dict.fromkeys(cells)}
        markers = _MISSING if options.missing is None else options.missing | {""}
        self.texts = [text for text in dict.fromkeys(self._cleaned.values()) if text not in markers]
        """The distinct cells that are not missing, in order of appearance."""

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The texts that are numbers, with their values."""
        thousands = self.options.thousands
        return parse_numbers(self.texts, self.options.decimal or ("," if thousands == "." else "."), thousands)

    @cached_property
    def strays(self) -> list[str]:
        """The texts that are neither numbers nor a way to write a missing number."""
        markers = _MISSING_NUMBERS if self.options.missing is None else ()
        numbers = self.numbers
        return [text for text in self.texts if text not in numbers and text.lower() not in markers]

    @cached_property
    def _frequency(self) -> Counter[str]:
        return Counter(map(self._cleaned.__getitem__, self.cells))

    def count(self, texts: Iterable[str]) -> int:
        """Return how many cells hold one of these texts."""
        return sum(map(self._frequency.__getitem__, texts))

    def line_of(self, text: str) -> int:
        return next(line for line, cell in zip(self.lines, self.cells) if self._cleaned[cell] == text)

    def fault(self, text: str, problem: str) -> DataError:
        return DataError(f"line {self.line_of(text)}, column {self.name!r}: {brief(text)} {problem}")

    def values(self, meanings: Mapping[str, Value]) -> tuple[Value, ...]:
        """Return each cell's meaning, or None where it has none."""
        by_cell = {cell: meanings.get(text) for cell, text in self._cleaned.items()}
        return tuple(map(by_cell.__getitem__, self.cells))

    def as_numbers(self, remedy: str = "") -> tuple[Value, ...]:
        """Read the cells as numbers; the first that is not one is an error."""
        if self.strays:
            foreign = in_other_notations(self.strays)
            groups = [*self.numbers, *foreign], foreign, foreign[:1]
            hints = (notation_hint(group, self.options) for group in groups if foreign[:1] == self.strays[:1])
            if hint := next(filter(None, hints), None):
                raise self.fault(self.strays[0], f"has a decimal comma or thousands separator; say {hint}{remedy}")
            raise self.fault(
                self.strays[0],
                "is not a finite number, as the column's cells must be; correct it, list it in missing= "
                f"(--missing), or leave out a row of units or totals with skip_lines= (--skip-lines){remedy}",
            )
        numbers = self.numbers
        if float in map(type, numbers.values()):  # One type sorts much faster than two.
            numbers = {text: x + 0.0 if abs(x) <= 2**53 else x for text, x in numbers.items()}
        return self.values(numbers)

    def as_categories(self, known: Sequence[str] | None = None) -> tuple[Value, ...]:
        """Read the cells as text. `known` are a model's spellings, which a near miss must not slip past."""
        meanings = {clean(value): value for value in known or ()}
        meanings |= {value: value for value in known or () if value in meanings}
        spellings = {spelling_key(value): value for value in meanings.values()}
        fresh = [text for text in self.texts if text not in meanings]
        if known is None and len(set(map(spelling_key, fresh))) < len(fresh):
            fresh.sort(key=lambda text: (-self._frequency[text], text))
        for text in fresh:
            key = spelling_key(text)
            usual = spellings.setdefault(key, text) if known is None else spellings.get(key, text)
            if usual != text and self.options.fold_case is None:
                raise self.fault(
                    text,
                    f"differs from {brief(usual)} only in letter case, width or a final period; say "
                    "fold_case=True (--fold-case) if they are one value, or fold_case=False (--no-fold-case)",
                )
            meanings[text] = usual if self.options.fold_case else text
        return self.values({text: meanings[text] for text in self.texts})

    def as_booleans(self) -> tuple[Value, ...]:
        """Read the cells as true or false."""
        meanings = {"true": True, "false": False, "1": True, "0": False}
        for text in (*self.strays, *self.numbers):
            if text.lower() not in meanings:
                raise self.fault(text, "is neither true nor false")
        return self.values({text: meanings.get(text.lower()) for text in self.texts})

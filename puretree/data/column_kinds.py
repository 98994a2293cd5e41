"""Decide what a column of text holds, and whether a tree could learn anything from it."""

import re

from puretree.data.text_column import TextColumn, notation_hint

FEW_VALUES = 10
NEVER_REPEATS_ROWS = 20

_CODE = re.compile(r"0\d+")
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|row[\W_]?(names?|id)|unnamed: 0)|.*[a-z](Id|ID)|")
_COUNTER = re.compile(r"(?i)index|idx|#|n[or]\.?|row([\W_]?(no|num|number))?|.*id")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?i)(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{{4}}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T ,]+\d\d?:\d\d.*)?"
)
_DRESSED_NUMBER = re.compile(r"([-+]?[$€£¥]? ?)-?\d[\d.,]*( ?[^\d]{0,12})")


def holds_numbers(column: TextColumn) -> bool:
    """Say whether a column is meant to hold numbers, even if some of its cells are not numbers."""
    numbers, strays = column.numbers, column.strays
    if not strays:
        is_codes = any(map(_CODE.fullmatch, numbers)) and all(map(str.isdigit, numbers))
        return bool(numbers) and not is_codes
    if notation_hint([*numbers, *strays]) or notation_hint(strays) or _share_one_unit(strays):
        return True
    good, bad = column.count(numbers), column.count(strays)
    if not good or (any(map(_CODE.fullmatch, numbers)) and all(map(str.isdigit, numbers))):
        return False
    if len(numbers) > FEW_VALUES:  # Too many values to be a scale such as 2, 3, 4, 5more.
        return len(strays) <= 5 or 4 * bad <= good
    look_like_accidents = bad <= 2 or bad == len(strays) or not any(map(_is_word, strays))
    return 19 * bad <= good or (2 * bad <= good and look_like_accidents)


def _is_word(text: str) -> bool:
    return text[0] != "#" and any(map(str.isalnum, text))


def _share_one_unit(texts: list[str]) -> bool:
    if len(texts) <= FEW_VALUES:
        return False
    units = set()
    for text in texts:
        if not (match := _DRESSED_NUMBER.fullmatch(text)):
            return False
        units.add((match[1].strip("+- "), match[2].strip()))
    return len(units) == 1 and units != {("", "")}


def reason_to_skip(column: TextColumn, header: str) -> str | None:
    """Say why a column would only let a tree memorise its rows, or None. `header` is its name in the file."""
    texts, numbers, rows = column.texts, column.numbers, len(column.cells)
    if not numbers and not column.strays and (not texts or rows >= NEVER_REPEATS_ROWS):
        return "it is empty"
    if column.strays and not numbers and all(map(_DATE.fullmatch, column.strays)):
        return "it holds dates"
    if len(texts) == rows > 1 and len(numbers) == rows and not any(x % 1 for x in numbers.values()):
        in_a_run = max(numbers.values()) - min(numbers.values()) == rows - 1
        if _IDENTIFIER.fullmatch(header) or (in_a_run and _COUNTER.fullmatch(header)):
            return "it numbers the rows"
    values = [*column.strays, *numbers]
    if len(values) >= NEVER_REPEATS_ROWS and not holds_numbers(column) and column.count(values) == len(values):
        return "it is text that never repeats"
    return None

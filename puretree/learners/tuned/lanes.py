"""Count for all few-valued columns at once, by adding big integers.

Each row is one integer with a lane, a few bytes wide, for each test: 1 if the row goes left. The sum of a class's
rows then holds that class's left count for every test, exactly, since a lane is wide enough for the whole class.
A node's sums are those of its parent less those of its sibling, so only the smaller child is ever added up.
"""

import sys
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from puretree.learners.problem import ClassProblem, Rows
from puretree.model.values import Value

MOST_NUMBERS = 24
MOST_CATEGORIES = 64
MOST_TESTED_CATEGORIES = 4  # Up to here every subset, or its complement, has a lane.
MOST_BYTES = 200_000_000

Packed = Mapping[int, int]
"""The sum of each class's rows."""


class Span(NamedTuple):
    """A column's lanes. The first of them follow `values`: `x <= value`, or for a category `x == value`."""

    column: int
    first: int
    values: Sequence[Value]


class Lanes:
    """The first `tests` lanes cover all candidates of their columns; `wide` columns only have their counts."""

    def __init__(self, problem: ClassProblem, gappy: Sequence[bool]) -> None:
        self.labels = problem.labels
        largest = max(count for _, count in problem.totals(problem.rows))
        self.code = next(code for code in "BHIQ" if largest < 256 ** array(code).itemsize)
        width = array(self.code).itemsize
        self.owners: list[Span] = []
        self.wide: list[Span] = []
        patterns = []
        for is_wide, column, values, lanes in sorted(_layouts(problem, gappy), key=lambda layout: layout[:2]):
            if (len(self.owners) + len(lanes)) * width * len(problem.rows) > MOST_BYTES:
                continue
            span = Span(column, len(self.owners), values)
            self.owners += [span] * len(lanes)
            self.wide += [span] * is_wide
            pattern = {
                value: array(self.code, [value in lane for lane in lanes]).tobytes() for value in values
            }
            patterns.append(map(pattern.__getitem__, problem.columns[column]))
        self.tests = self.wide[0].first if self.wide else len(self.owners)
        self.size = len(self.owners) * width
        self.rows = list(map(int.from_bytes, map(b"".join, zip(*patterns)), repeat(sys.byteorder)))

    def pack(self, rows: Rows) -> Packed:
        labels, packed = self.labels, self.rows
        sums: dict[int, int] = {}
        for row in rows:
            label = labels[row]
            sums[label] = sums.get(label, 0) + packed[row]
        return sums

    def counts(self, packed: Packed, labels: Sequence[int]) -> list[Any]:
        """Return for each class its count in every lane."""
        size, order = self.size, sys.byteorder
        if self.code == "B":
            return [packed[label].to_bytes(size, order) for label in labels]
        return [array(self.code, packed[label].to_bytes(size, order)) for label in labels]


def _layouts(
    problem: ClassProblem, gappy: Sequence[bool]
) -> Iterator[tuple[bool, int, list[Value], list[Any]]]:
    """Yield for each column that suits: whether it is wide, its number, its values, and each lane's values."""
    for column, (feature, cells) in enumerate(zip(problem.features, problem.columns)):
        if feature.kind == "category":
            values = [*feature.values, *[None] * gappy[column]]
            if len(values) <= MOST_CATEGORIES:
                pairs = (
                    [(values[0], other) for other in values[1:]]
                    if len(values) == MOST_TESTED_CATEGORIES
                    else []
                )
                yield (
                    len(values) > MOST_TESTED_CATEGORIES,
                    column,
                    values,
                    [*((value,) for value in values), *pairs],
                )
        elif (
            not gappy[column]
            and len(set(cells[:200])) <= MOST_NUMBERS
            and len(found := set(cells)) <= MOST_NUMBERS
        ):
            values = sorted(found)
            yield False, column, values, [set(values[:end]) for end in range(1, len(values) + 1)]

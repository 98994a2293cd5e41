"""What the tuned searches share: rows sorted once, and the way from a race's winner to a candidate.

Each number column is sorted at the root. A split filters that order, which keeps it sorted. Small nodes sort their
own rows, which is cheaper than filtering. A missing number is held as infinity, which training data cannot contain.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from puretree.learners.candidates import Candidate, midpoint
from puretree.learners.problem import Problem, Rows
from puretree.learners.search import Sample, Search
from puretree.learners.tuned.race import Race
from puretree.model.tests import IsMissing, Subset, Threshold

FEW_ROWS = 48
_OTHER_SIDE = bytes.maketrans(b"\0\1", b"\1\0")

Line = tuple[int, int, Rows, Sequence[float], int, int]
"""(column, 1 if missing values go left, the rows in order, the column's values, start, stop).

Its candidates put the first `k` rows left, for each `start < k < stop` at which the value changes.
"""


class Notes(NamedTuple):
    """The columns that may still vary at a node, the sorted rows of some, and the class counts of `lanes`."""

    numbers: Sequence[int]
    categories: Sequence[int]
    orders: dict[int, Rows] | None = None
    packed: Any = None


class TunedSearch(Search):
    """A subclass runs the race; this keeps the orders and words the result."""

    def __init__(self, problem: Problem, min_rows: int) -> None:
        super().__init__(problem, min_rows)
        self.gappy = [None in cells for cells in problem.columns]
        self.keys: list[Sequence[Any]] = [
            [inf if cell is None else cell for cell in cells] if gappy and feature.kind == "number" else cells
            for feature, cells, gappy in zip(problem.features, problem.columns, self.gappy)
        ]
        self._flags = bytearray(len(problem.units))

    def run(self, sample: Sample, numbers: Sequence[int], categories: Sequence[int], alone: bool) -> Race:
        """Enter these columns' candidates in a race; `alone` says that no other column may join."""
        raise NotImplementedError

    def first_notes(self, elsewhere: Iterable[int] = ()) -> Notes:
        """Return the notes for the root, without the columns that are searched `elsewhere`."""
        columns = sorted(set(range(len(self.keys))).difference(elsewhere))
        numbers = [column for column in columns if self.problem.features[column].kind == "number"]
        return Notes(numbers, [column for column in columns if self.problem.codes[column]])

    def best(self, sample: Sample, only: int | None = None) -> Candidate | None:
        rows, notes = sample.rows, sample.notes
        if only is not None:
            is_category = bool(self.problem.codes[only])
            entry = self.run(sample, [only] * (not is_category), [only] * is_category, True).winner()
        elif len(rows) == 2 and self.min_rows == 1:
            return self._part(*rows)
        else:
            entry = self.run(sample, notes.numbers, notes.categories, False).winner()
        return None if entry is None else self._candidate(rows, *entry[:4])

    def _part(self, one: int, other: int) -> Candidate | None:
        """Any test that parts two rows is perfect, so the first wins."""
        for column, keys in enumerate(self.keys):
            low, high = keys[one], keys[other]
            if low != high:
                if codes := self.problem.codes[column]:
                    low, high = 1 << codes[low], 1 << codes[high]
                return self._candidate([one, other], column, min(low, high), 0, max(low, high))
        return None

    def _candidate(self, rows: Rows, column: int, low: Any, side: int, high: Any) -> Candidate:
        feature = self.problem.features[column]
        gaps = self.gappy[column] and None in map(self.problem.columns[column].__getitem__, rows)
        missing = 1 - side if gaps else None
        if feature.kind == "number":
            if high != inf:
                return Candidate(column, Threshold(feature.name, midpoint(low, high)), missing)
        elif right := _members(feature.values, high):
            return Candidate(column, Subset(feature.name, _members(feature.values, low), right), missing)
        return Candidate(column, IsMissing(feature.name), 0)

    def lines(self, sample: Sample, columns: Sequence[int], race: Race) -> Iterator[Line]:
        """Yield each column's rows in order, and again with the missing ones first if it has any."""
        rows = sample.rows
        size, start = len(rows), self.min_rows - 1
        if (orders := sample.notes.orders) is None and size > FEW_ROWS:
            sample.notes = sample.notes._replace(orders=(orders := {}))
        for column in columns:
            if column > race.settled:
                return
            keys = self.keys[column]
            if orders is None:
                order = sorted(rows, key=keys.__getitem__)
            elif (order := orders.get(column)) is None:
                order = orders[column] = sorted(rows, key=keys.__getitem__)
            last = keys[order[-1]]
            if keys[order[0]] != last:
                yield column, 0, order, keys, start, size - start
                if last == inf:
                    known = bisect_left(order, inf, key=keys.__getitem__)
                    yield (
                        column,
                        1,
                        order[known:] + order[:known],
                        keys,
                        max(start, size - known),
                        size - start,
                    )

    def divide(self, sample: Sample, candidate: Candidate, last: bool = False) -> Sequence[Sample]:
        children = super().divide(sample, candidate)
        if last:
            return children
        numbers, categories, orders, _ = notes = sample.notes
        if orders:
            keys = self.keys
            constant = {c for c, order in orders.items() if keys[c][order[0]] == keys[c][order[-1]]}
            numbers = [column for column in numbers if column not in constant]
        if orders is not None or notes.packed is not None:
            notes = Notes(numbers, categories)
        for child in children:
            child.notes = notes
        if orders and len(children) == 2:
            self._filter_orders({c: order for c, order in orders.items() if c not in constant}, *children)
        return children

    def _filter_orders(self, orders: dict[int, Rows], left: Sample, right: Sample) -> None:
        is_pure = self.problem.is_pure
        wanted = [len(child.rows) > FEW_ROWS and not is_pure(child.totals) for child in (left, right)]
        if not any(wanted):
            return
        flags, smaller = self._flags, min(left, right, key=lambda child: len(child.rows))
        for row in smaller.rows:
            flags[row] = 1
        filtered: list[dict[int, Rows]] = [{}, {}]
        for column, order in orders.items():
            marks = bytes(itemgetter(*order)(flags))
            for child, is_wanted, found in zip((left, right), wanted, filtered):
                if is_wanted:
                    found[column] = list(
                        compress(order, marks if child is smaller else marks.translate(_OTHER_SIDE))
                    )
        for row in smaller.rows:
            flags[row] = 0
        for child, found in zip((left, right), filtered):
            child.notes = child.notes._replace(orders=found or None)


def _members(values: Sequence[Any], bits: int) -> list[Any]:
    """Return the values whose bits are set; the bit after theirs stands for missing values."""
    digits, found, at = f"{bits:b}"[::-1], [], -1
    while 0 <= (at := digits.find("1", at + 1)) < len(values):
        found.append(values[at])
    return found

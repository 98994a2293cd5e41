"""What the tuned searches share: each column's rows in order, and the way from a race's winner to a candidate.

Large nodes inherit their orders; small ones sort their own rows, which is cheaper. A missing number is held as
infinity, which training data cannot contain.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

from puretree.learners.search.candidates import Candidate, midpoint
from puretree.learners.search.problem import Problem, Rows
from puretree.learners.search.sample import Sample, Search
from puretree.learners.search.tuned.orders import Order, Orders
from puretree.learners.search.tuned.race import Race
from puretree.model import unchecked
from puretree.model.features import Feature
from puretree.model.tests import IsMissing

Line = tuple[int, int, Rows, list[Any], int, int, bytes]
"""(column, 1 if missing values go left, the rows in order, the column's values, start, stop, tags).

Its candidates put the first `k` rows left, for each `start < k < stop` at which the value changes. The tags are
those of `Orders`, and empty in a node of few rows.
"""


class Notes(NamedTuple):
    """The columns that may still vary at a node, the sorted rows of some, and the class counts of `lanes`."""

    numbers: Sequence[int]
    categories: Sequence[int]
    orders: dict[int, Order] | None = None
    packed: Any = None


class TunedSearch(Search):
    """A subclass runs the race; this keeps the orders and words the result."""

    few_rows = 24
    """Up to this size a node sorts its own rows."""

    def __init__(self, problem: Problem, min_rows: int, tags: Sequence[int]) -> None:
        super().__init__(problem, min_rows)
        self.gappy = list(map(_has_gaps, problem.features, problem.columns))
        # Lists, because their __getitem__ is twice as fast a sort key as a tuple's.
        self.keys: list[list[Any]] = [
            [inf if cell is None else cell for cell in cells] if gappy and feature.kind == "number" else list(cells)
            for feature, cells, gappy in zip(problem.features, problem.columns, self.gappy)
        ]
        self.orders = Orders(self.keys, tags)
        self._candidates: dict[Any, Candidate] = {}
        self.first_notes = Notes(
            [column for column, codes in enumerate(problem.codes) if not codes],
            [column for column, codes in enumerate(problem.codes) if codes],
        )

    def run(self, sample: Sample, numbers: Sequence[int], categories: Sequence[int], alone: bool) -> Race:
        """Enter these columns' candidates in a race; `alone` says that no other column may join."""
        raise NotImplementedError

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
        gap = None if self.problem.codes[column] else inf
        missing = 1 - side if self.gappy[column] and gap in map(self.keys[column].__getitem__, rows) else None
        if (known := self._candidates.get(key := (column, low, high, missing))) is None:  # Tests recur.
            known = self._candidates[key] = self._word(*key)
        return known

    def _word(self, column: int, low: Any, high: Any, missing: int | None) -> Candidate:
        feature = self.problem.features[column]
        if feature.kind == "number":
            if high != inf:
                return Candidate(column, unchecked.threshold(feature.name, midpoint(low, high)), missing)
        elif right := _members(feature.values, high):
            return Candidate(column, unchecked.subset(feature.name, _members(feature.values, low), right), missing)
        return Candidate(column, IsMissing(feature.name), 0)

    def lines(self, sample: Sample, columns: Sequence[int], race: Race) -> Iterator[Line]:
        """Yield each column's rows in order, and again with the missing ones first if it has any."""
        rows, all_keys, tags = sample.rows, self.keys, b""
        size, start = len(rows), self.min_rows - 1
        if (orders := sample.notes.orders) is None and size > self.few_rows:
            sample.notes = sample.notes._replace(orders=(orders := {}))
        for column in columns:
            if column > race.settled:
                return
            keys = all_keys[column]
            if orders is None:
                order = sorted(rows, key=keys.__getitem__)
            else:
                order, tags = orders.get(column) or orders.setdefault(column, self.orders.sort(rows, column))
            last = keys[order[-1]]
            if keys[order[0]] != last:
                yield column, 0, order, keys, start, size - start, tags
                if last == inf:
                    known = bisect_left(order, inf, key=keys.__getitem__)
                    order, tags = order[known:] + order[:known], tags[known:] + tags[:known]
                    yield column, 1, order, keys, max(start, size - known), size - start, tags

    def sample(self, rows: Rows) -> Sample:
        sample = super().sample(rows)
        sample.notes = self.first_notes
        return sample

    def halves(self, sample: Sample, small: Rows, large: Rows, last: bool) -> tuple[Sample, Sample]:
        few, many = Search.halves(self, sample, small, large, last)
        if sample.notes.orders is None:
            few.notes = many.notes = sample.notes
        elif not last:
            self.pass_notes(sample, few, many)
        return few, many

    def pass_notes(self, sample: Sample, few: Sample, many: Sample, *packed: Any) -> None:
        """Give two children the columns that still vary and, if they will use them, their orders."""
        numbers, categories, orders, _ = sample.notes
        leave = stay = None
        if orders:
            keys, is_pure = self.keys, self.problem.is_pure
            varying = {c: both for c, both in orders.items() if keys[c][both[0][0]] != keys[c][both[0][-1]]}
            numbers = [column for column in numbers if column in varying or column not in orders]
            if len(many.rows) > self.few_rows and not is_pure(many.totals):
                both_wanted = len(few.rows) > self.few_rows and not is_pure(few.totals)
                stay, leave = self.orders.divide(varying, few.rows, len(sample.rows), both_wanted)
        few.notes = Notes(numbers, categories, leave or None, *packed[:1])
        many.notes = Notes(numbers, categories, stay, *packed[1:])


def _has_gaps(feature: Feature, cells: Sequence[Any]) -> bool:
    """Ruling gaps out by `all` or `sum` is several times as fast as comparing every cell with None."""
    if feature.kind == "category":
        return not all(cells) and None in cells
    try:
        sum(cells)
    except (TypeError, OverflowError):
        return None in cells
    return False


def _members(values: Sequence[Any], bits: int) -> list[Any]:
    """Return the values whose bits are set; the bit after theirs stands for missing values."""
    digits, found, at = f"{bits:b}"[::-1], [], -1
    while 0 <= (at := digits.find("1", at + 1)) < len(values):
        found.append(values[at])
    return found

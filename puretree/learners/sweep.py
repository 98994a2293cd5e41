"""The plain sweep: score every candidate with the criterion, and take the first of the best."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from puretree.base.scalars import Value
from puretree.learners.impurity import remaining
from puretree.learners.search.candidates import MOST_EXACT_CATEGORIES, Candidate, midpoint, rankings, rounding
from puretree.learners.search.problem import Rows
from puretree.learners.search.sample import Sample, Search
from puretree.model.tests import IsMissing, Subset, Test, Threshold

Side = tuple[int, Counter[Any]]
"""The number of rows on one side of a split, and the weight of each label there."""

NOTHING: Side = (0, Counter())


def join(one: Side, other: Side) -> Side:
    return one[0] + other[0], one[1] + other[1]


class PlainSweep(Search):
    """Works with any criterion, and defines which split the tuned searches must find."""

    def best(self, sample: Sample, only: int | None = None) -> Candidate | None:
        columns = range(len(self.problem.columns)) if only is None else [only]
        scored = [
            (remaining((left, right), self.problem.impurity), candidate)
            for column in columns
            for candidate, (left_rows, left), (right_rows, right) in self.candidates(sample.rows, column)
            if min(left_rows, right_rows) >= self.min_rows
        ]
        if not scored:
            return None
        good_enough = min(impurity for impurity, _ in scored) + rounding(sample.leaf)
        return next(candidate for impurity, candidate in scored if impurity <= good_enough)

    def candidates(self, rows: Rows, column: int) -> Iterator[tuple[Candidate, Side, Side]]:
        """Yield a column's candidates in order, each with its two sides."""
        feature = self.problem.features[column]
        groups = self.problem.groups(rows, column)
        sides = {value: (len(members), self.problem.tally(members)) for value, members in groups.items()}
        gaps = sides.pop(None, None)
        if feature.kind == "number":
            tests = thresholds(feature.name, sides)
        else:
            tests = subsets(feature.name, sides, self.left_sets(groups))
        for test, left, right, allowed in tests:
            if gaps is None:
                yield Candidate(column, test, None), left, right
                continue
            if 1 in allowed:
                yield Candidate(column, test, 1), left, join(right, gaps)
            if 0 in allowed:
                yield Candidate(column, test, 0), join(left, gaps), right
        if gaps and sides:
            known = [row for value in sides for row in groups[value]]
            yield Candidate(column, IsMissing(feature.name), 0), gaps, (len(known), self.problem.tally(known))

    def left_sets(self, groups: dict[Value, Rows]) -> dict[int, set[int]]:
        """Return the left subsets to try, as bits, each with the children that missing values may take."""
        count = len(groups) - (None in groups)
        every = (1 << count) - 1
        if count <= MOST_EXACT_CATEGORIES:
            return {bits: {0, 1} for bits in range(1, every, 2)}
        totals = self.problem.vectors([self.problem.totals(members) for members in groups.values()])
        found: dict[int, set[int]] = {}
        for ranking in rankings(totals, regression=not self.problem.classes):
            for prefix in accumulate(1 << at for at in ranking[:-1]):
                bits = prefix if prefix & 1 else ~prefix
                found.setdefault(bits & every, set()).add(0 if bits >> count & 1 else 1)
        return {bits: found[bits] for bits in sorted(found) if bits != every}


Tests = Iterator[tuple[Test, Side, Side, Sequence[int] | set[int]]]


def thresholds(name: str, sides: dict[Value, Side]) -> Tests:
    """Yield a cut between each two neighbouring values."""
    values, groups = list(sides), list(sides.values())
    lefts = accumulate(groups, join)
    rights = reversed(list(accumulate(reversed(groups[1:]), join)))
    for low, high, left, right in zip(values, values[1:], lefts, rights):
        yield Threshold(name, midpoint(low, high)), left, right, (0, 1)


def subsets(name: str, sides: dict[Value, Side], left_sets: dict[int, set[int]]) -> Tests:
    """Yield a test for each left subset."""
    for bits, allowed in left_sets.items():
        left = [value for at, value in enumerate(sides) if bits >> at & 1]
        right = [value for at, value in enumerate(sides) if not bits >> at & 1]
        totals = [reduce(join, map(sides.__getitem__, part), NOTHING) for part in (left, right)]
        yield Subset(name, left, right), totals[0], totals[1], allowed

"""The greedy Gini tree with `Optimal`'s tests, from which the search starts."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import inf

from puretree.learners.optimal.space import Cut, Plan, Space
from puretree.learners.problem import Rows
from puretree.learners.search import Sample
from puretree.learners.tuned.base import Line
from puretree.learners.tuned.classes import ClassSearch
from puretree.learners.tuned.race import Race


class _OneAgainstTheRest(ClassSearch):
    """CART's search, without subsets and without `IsMissing`."""

    def lines(self, sample: Sample, columns: Sequence[int], race: Race) -> Iterator[Line]:
        for column, side, order, keys, start, stop, tags in super().lines(sample, columns, race):
            known = bisect_left(order, inf, key=keys.__getitem__) if side == 0 else stop
            yield column, side, order, keys, start, min(stop, known), tags

    def search_category(self, rows: Rows, column: int, totals: dict[int, int], race: Race) -> None:
        gain, codes = self.measure.gain(tuple(totals.values())), self.problem.codes[column]
        for value, members in self.problem.groups(rows, column).items():
            if value is not None and self.min_rows <= len(members) <= len(rows) - self.min_rows:
                left = dict.fromkeys(totals, 0)
                for row in members:
                    left[self.labels[row]] += self.units[row]
                race.enter(column, codes[value], 0, None, gain(tuple(left.values())))


def greedy_plan(space: Space, max_depth: int, min_rows: int) -> Plan:
    """Grow greedily."""
    search = _OneAgainstTheRest(space.problem, min_rows, use_lanes=False)

    def grow(sample: Sample, depth: int) -> Plan:
        if not depth or space.problem.is_pure(sample.totals):
            return None
        entry = search.run(sample, sample.notes.numbers, sample.notes.categories, False).winner()
        if entry is None:
            return None
        column, low, side, _, _ = entry
        values = space.problem.features[column].values
        cut = Cut(column, values[low] if values else low, bool(side))
        left, right = space.sides(sample.rows, cut)
        if len(left) < len(right):
            one, other = search.halves(sample, left, right, depth == 1)
        else:
            other, one = search.halves(sample, right, left, depth == 1)
        return cut, grow(one, depth - 1), grow(other, depth - 1)

    return grow(search.root(), max_depth)

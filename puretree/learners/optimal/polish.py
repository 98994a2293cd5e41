"""The best plan so far: first the greedy one, then improved from the bottom up, so time may run out at any point."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from puretree.learners.optimal.clock import Clock, OutOfTime
from puretree.learners.optimal.solver import STUMP, Solver
from puretree.learners.optimal.space import Cut, Plan, Space
from puretree.learners.optimal.stumps import CutLanes, best_stump
from puretree.learners.search.problem import Rows
from puretree.learners.search.sample import Sample
from puretree.learners.search.tuned.base import Line
from puretree.learners.search.tuned.classes import ClassSearch
from puretree.learners.search.tuned.race import Race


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


class Incumbent:
    """The best plan so far."""

    def __init__(self, space: Space, plan: Plan) -> None:
        self.space = space
        self.plan = self._tidied(plan, space.problem.rows)[1]

    def polish(self, max_depth: int, min_rows: int, clock: Clock) -> bool:
        """Make each subtree optimal: those with one level to go, then two, up to the root. Say if that finished."""
        try:
            solver = Solver(
                self.space, min_rows, clock, CutLanes.if_they_fit(self.space, clock) if max_depth > 1 else None
            )
            for depth in range(1, max_depth + 1):
                for path in _paths(self.plan, max_depth - depth):
                    self._improve(solver, path, depth)
        except OutOfTime:
            return False
        return True

    def _improve(self, solver: Solver, path: tuple[int, ...], depth: int) -> None:
        plan: Any = self.plan
        rows = self.space.problem.rows
        for side in path:
            rows, plan = self.space.sides(rows, plan[0])[side], plan[1 + side]
        cost, _ = self._tidied(plan, rows)

        def adopt(better: Plan) -> None:
            self.plan = _replaced(self.plan, path, self._with_stumps(better, rows, solver.clock))

        answer = solver.solve(rows, depth, cost, adopt)
        if answer.cost < cost:
            adopt(answer.plan)

    def _with_stumps(self, plan: Any, rows: Rows, clock: Clock) -> Plan:
        if plan is STUMP:
            _, cut = best_stump(self.space, rows, 1, clock)
            return self._tidied(cut and (cut, None, None), rows)[1]
        if plan is None:
            return None
        left, right = self.space.sides(rows, plan[0])
        return plan[0], self._with_stumps(plan[1], left, clock), self._with_stumps(plan[2], right, clock)

    def _tidied(self, plan: Plan, rows: Rows) -> tuple[int, Plan]:
        """Return a plan's cost, and the plan, without the splits that do not pay."""
        weights = self.space.weights(rows)
        as_leaf = self.space.cost(sum(weights[1:]), 1)
        if plan is None:
            return as_leaf, None
        (left, one), (right, other) = map(self._tidied, plan[1:], self.space.sides(rows, plan[0]))
        return (left + right, (plan[0], one, other)) if left + right < as_leaf else (as_leaf, None)


def _paths(plan: Plan, length: int) -> list[tuple[int, ...]]:
    if not length:
        return [()]
    return [(side, *rest) for side in (0, 1) if plan for rest in _paths(plan[1:][side], length - 1)]


def _replaced(plan: Any, path: tuple[int, ...], subtree: Plan) -> Plan:
    if not path:
        return subtree
    cut, *sides = plan
    sides[path[0]] = _replaced(sides[path[0]], path[1:], subtree)
    return cut, sides[0], sides[1]

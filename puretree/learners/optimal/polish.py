"""Improve a plan from the bottom up, so that there is a better tree to show whenever time runs out."""

from typing import Any

from puretree.learners.optimal.clock import Clock, OutOfTime
from puretree.learners.optimal.solver import STUMP, Solver
from puretree.learners.optimal.space import Plan, Space
from puretree.learners.optimal.stumps import CutLanes, best_stump
from puretree.learners.problem import Rows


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

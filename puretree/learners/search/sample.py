"""The small interface that the plain sweep and the tuned searches share."""

from collections.abc import Sequence
from typing import Any

from puretree.learners.search.candidates import Candidate
from puretree.learners.search.problem import Problem, Rows, Totals
from puretree.model.nodes import Leaf


class Sample:
    """The rows at a node, their totals and the leaf that they would make. `notes` are a search's own."""

    __slots__ = ("leaf", "notes", "rows", "totals")

    def __init__(self, rows: Rows, totals: Totals, leaf: Leaf, notes: Any = None) -> None:
        self.rows, self.totals, self.leaf, self.notes = rows, totals, leaf, notes


class Search:
    """Finds the best way to split a sample in two, leaving at least `min_rows` on each side."""

    def __init__(self, problem: Problem, min_rows: int = 1) -> None:
        self.problem, self.min_rows = problem, min_rows

    def best(self, sample: Sample, only: int | None = None) -> Candidate | None:
        """Return the winner among the candidates of all columns, or of `only` one."""
        raise NotImplementedError

    def root(self) -> Sample:
        return self.sample(self.problem.rows)

    def sample(self, rows: Rows) -> Sample:
        totals = self.problem.totals(rows)
        return Sample(rows, totals, self.problem.leaf(totals))

    def divide(self, sample: Sample, candidate: Candidate, last: bool = False) -> Sequence[Sample]:
        """Return the sample of each branch. `last` says that they will not be searched."""
        parts = self.problem.partition(sample.rows, candidate)
        if len(parts) == 2 and all(parts):
            left, right = parts
            return (
                self.halves(sample, left, right, last)
                if len(left) < len(right)
                else self.halves(sample, right, left, last)[::-1]
            )
        empty = Sample([], (), Leaf(sample.leaf.prediction, weight=0, impurity=0.0))
        return [self.sample(rows) if rows else empty for rows in parts]

    def halves(self, sample: Sample, small: Rows, large: Rows, last: bool) -> tuple[Sample, Sample]:
        """Return the samples of two branches. Only the smaller is summed."""
        problem = self.problem
        ours = problem.totals(small)
        theirs = problem.without(sample.totals, ours)
        return Sample(small, ours, problem.leaf(ours)), Sample(large, theirs, problem.leaf(theirs))

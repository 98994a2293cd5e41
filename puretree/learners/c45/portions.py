"""Fractional rows: what reaches a node when missing values go down every branch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum

from puretree.base.scalars import Value, tidy
from puretree.learners.impurity import entropy
from puretree.learners.search.problem import ClassProblem
from puretree.learners.search.sample import Sample
from puretree.model import unchecked
from puretree.model.nodes import Leaf
from puretree.model.tests import Test
from puretree.model.values import Counts

EPSILON = 1e-6  # J48 takes amounts this close as equal, and its trees hang on that.

Part = list[tuple[int, float]]
"""Rows, each with the weight that it has here."""


class Portion(Sample):
    """A sample whose rows have weights of their own."""

    __slots__ = ("part",)

    def __init__(self, part: Part, leaf: Leaf) -> None:
        super().__init__([], (), leaf)
        self.part = part


def class_weights(problem: ClassProblem, part: Iterable[tuple[int, float]]) -> dict[int, float]:
    """Return the weight of each class that is present, by class number, in order."""
    labels, found = problem.labels, defaultdict(list)
    for row, weight in part:
        found[labels[row]].append(weight)
    return {label: fsum(found[label]) for label in sorted(found)}


def portion(problem: ClassProblem, part: Part, fallback: Value) -> Portion:
    """Sum rows up. The first of the heaviest classes is predicted, or `fallback` if there are no rows."""
    counts = {problem.classes[label]: tidy(n) for label, n in class_weights(problem, part).items() if n}
    prediction, best = fallback, -1.0
    for label, weight in counts.items():
        if weight - best > EPSILON:
            prediction, best = label, weight
    weight = tidy(fsum(counts.values()))
    return Portion(part, unchecked.leaf(prediction, weight, entropy(Counter(counts)), Counts(counts)))


def known_parts(cells: Sequence[Value], part: Part, test: Test) -> tuple[list[Part], Part]:
    """Return the rows of each branch, and those whose value is missing."""
    parts: list[Part] = [[] for _ in range(test.n_branches)]
    unknown: Part = []
    branch = test.branch
    for pair in part:
        at = branch(cells[pair[0]])
        (unknown if at is None else parts[at]).append(pair)
    return parts, unknown


def send_down(cells: Sequence[Value], part: Part, test: Test) -> tuple[list[Part], bool]:
    """Return the rows of each branch, with the missing ones shared out by weight, and whether there were any."""
    parts, unknown = known_parts(cells, part, test)
    if unknown:
        weights = [fsum([weight for _, weight in rows]) for rows in parts]
        known = fsum(weights)
        for rows, weight in zip(parts, weights):
            share = weight / known if known >= EPSILON else 1 / len(parts)
            if share > EPSILON:
                rows += [(row, own * share) for row, own in unknown]
    return parts, bool(unknown)

"""The grower: one `unfold` over the rows at each node, shared by CART, ID3 and C4.5."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from puretree.data.learner import Progress
from puretree.learners.candidates import Candidate
from puretree.learners.search import Sample
from puretree.model.nodes import Leaf, Node, Split, heaviest
from puretree.model.walks import Build, unfold
from puretree.scoring.importances import decrease

PURE = "all its rows have the same target"
NO_CANDIDATE = "no test separates its rows"


class Division(NamedTuple):
    """The split that a learner chose, and the sample of each child."""

    candidate: Candidate
    children: Sequence[Sample]


class Appraisal(NamedTuple):
    """A column's best test as its learner scored it. `note` says what else counted for or against it."""

    candidate: Candidate
    branches: Sequence[Leaf]
    gain: float
    split_information: float | None = None
    gain_ratio: float | None = None
    note: str = ""


class Strategy(Protocol):
    """The decisions of a greedy learner on one table."""

    blends: bool
    """Whether a missing value goes down all branches."""

    rule: str
    """How the winner is chosen, in words."""

    def root(self) -> Sample: ...

    def decide(self, sample: Sample, depth: int) -> Division | str:
        """Return the split to make, or why growth stops here."""

    def divide(self, sample: Sample, candidate: Candidate) -> Sequence[Sample]: ...

    def appraise(self, sample: Sample) -> Sequence[Appraisal]:
        """Return the best test of each column that has one."""


Seed = tuple[Sample, int, Division | str | None]


def grow(strategy: Strategy, progress: Progress, max_leaves: int | None = None) -> Node:
    """Split until the strategy stops. With `max_leaves`, the split that removes the most impurity goes first."""
    root = strategy.root()
    report = _meter(root.leaf.weight or 1, progress)
    leaves = 1

    def seed(sample: Sample, depth: int) -> Seed:
        return sample, depth, strategy.decide(sample, depth) if max_leaves else None

    def step(current: Seed) -> Node | tuple[Build, list[Seed]]:
        nonlocal leaves
        sample, depth, decision = current
        decision = decision or strategy.decide(sample, depth)
        sample.notes = None
        if isinstance(decision, str) or leaves == max_leaves:
            report(sample.leaf.weight or 0)
            return sample.leaf
        leaves += len(decision.children) - 1
        build = partial(split_node, sample.leaf, decision.candidate, strategy.blends)
        return build, [seed(child, depth + 1) for child in decision.children]

    node = unfold(seed(root, 0), step, _urgency if max_leaves else None)
    progress(1.0)
    return node


def split_node(leaf: Leaf, candidate: Candidate, blends: bool, children: Sequence[Node]) -> Split:
    """Return the node that has a leaf's statistics and makes a candidate's test."""
    _, test, missing = candidate
    usual = heaviest(children)
    return Split(
        test,
        children,
        unseen=usual,
        missing=None if blends else usual if missing is None else missing,
        saw_missing=missing is not None,
        prediction=leaf.prediction,
        weight=leaf.weight,
        impurity=leaf.impurity,
        counts=leaf.counts,
    )


def _urgency(seed: Seed) -> float:
    sample, _, decision = seed
    if not isinstance(decision, Division):
        return 0
    # Rounded, so that equal decreases tie and the older node goes first.
    return float(f"{decrease(sample.leaf, [child.leaf for child in decision.children]):.12g}")


def _meter(total: float, progress: Progress) -> Callable[[float], None]:
    """Return a function that takes the weight of each finished leaf, and reports every whole percent."""
    done = reported = 0.0

    def add(weight: float) -> None:
        nonlocal done, reported
        done += weight
        if done - reported > total / 100:
            reported = done
            progress(min(done / total, 1.0))

    return add

"""The grower: one `unfold` over the rows at each node, shared by CART, ID3 and C4.5."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

from puretree.base.progress import Progress
from puretree.learners.search.candidates import Candidate
from puretree.learners.search.sample import Sample
from puretree.model import unchecked
from puretree.model.evidence import decrease
from puretree.model.nodes import Leaf, Node
from puretree.model.walks import Build, unfold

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
    root, decide, blends = strategy.root(), strategy.decide, strategy.blends
    total = root.leaf.weight or 1
    leaves, done, reported = 1, 0.0, 0.0

    def step(seed: Seed) -> Node | tuple[Build, list[Seed]]:
        nonlocal leaves, done, reported
        sample, depth, decision = seed
        decision = decision or decide(sample, depth)
        sample.notes = None
        if isinstance(decision, str) or leaves == max_leaves:
            done += sample.leaf.weight or 0
            if done - reported > total / 100:
                progress(min((reported := done) / total, 1.0))
            return sample.leaf
        (_, test, missing), children = decision
        leaves += len(children) - 1
        seeds = [(child, depth + 1, decide(child, depth + 1) if max_leaves else None) for child in children]
        return partial(unchecked.split, sample.leaf, test, missing, blends), seeds

    first: Seed = root, 0, None
    node = unfold(first, step, _urgency if max_leaves else None)
    progress(1.0)
    return node


def _urgency(seed: Seed) -> float:
    sample, _, decision = seed
    if not isinstance(decision, Division):
        return 0
    # Rounded, so that equal decreases tie and the older node goes first.
    return float(f"{decrease(sample.leaf, [child.leaf for child in decision.children]):.12g}")

"""`split_table`: the arithmetic behind one node, as its learner did it."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import fsum, isclose
from operator import attrgetter
from typing import cast

from attrs import frozen

from puretree.base.errors import OptionError
from puretree.base.printable import Block, Grid, Printable
from puretree.base.progress import Progress, expect_progress
from puretree.base.wording import amount_text, value_text
from puretree.data.table import Dataset
from puretree.learners.fit import DEFAULT
from puretree.learners.grower import Appraisal, Division, Strategy
from puretree.learners.protocol import Learner, as_method
from puretree.learners.search.candidates import Candidate
from puretree.learners.search.sample import Sample
from puretree.model.evidence import cost
from puretree.model.nodes import Leaf, Node, Split
from puretree.model.tests import IsMissing, Test
from puretree.model.text import branch_text, conditions
from puretree.model.tree import Tree, expect_node

MOST_CLASSES_SHOWN = 8


@frozen
class SplitRow:
    """A column's best test. `impurity` is the weighted sum over `branches`, which are given as leaves."""

    feature: str
    test: Test
    missing: int | None
    branches: tuple[Leaf, ...]
    impurity: float
    gain: float
    split_information: float | None
    gain_ratio: float | None
    note: str


@frozen
class SplitTable(Printable):
    """A node's statistics, each column's best test there, the winning feature (None at a leaf) and why."""

    node: int
    path: tuple[str, ...]
    leaf: Leaf
    rows: tuple[SplitRow, ...]
    winner: str | None
    reason: str

    def __iter__(self) -> Iterator[SplitRow]:
        return iter(self.rows)

    def __getitem__(self, feature: str) -> SplitRow:
        return {row.feature: row for row in self.rows}[feature]

    def blocks(self) -> list[Block]:
        leaf = self.leaf
        labels = list(leaf.counts) if len(leaf.counts) <= MOST_CLASSES_SHOWN else []
        extra = ["split info", "gain ratio"] * any(row.gain_ratio is not None for row in self.rows)
        has_mean = bool(leaf.weight) and not leaf.counts
        own = ["mean"] if has_mean else [*map(value_text, labels)]

        def figures(node: Leaf) -> list[str]:
            middle = [node.prediction] if has_mean else [node.counts[label] for label in labels]
            return [*map(amount_text, (node.weight or 0, *middle)), _figure(node.impurity)]

        lines = [["all rows", *figures(leaf), "", *[""] * len(extra)]]
        for row in self.rows:
            scores = map(_figure, [row.impurity, row.gain, row.split_information, row.gain_ratio][: 2 + len(extra)])
            lines.append(
                [value_text(row.feature) + " *" * (row.feature == self.winner), *[""] * (1 + len(own)), *scores]
            )
            for at, branch in enumerate(row.branches):
                detour = " or missing" * (row.missing == at and not isinstance(row.test, IsMissing))
                lines.append([f"  {branch_text(row.test, at)}{detour}", *figures(branch), "", *[""] * len(extra)])
        notes = [f"{value_text(row.feature)}: {row.note}" for row in self.rows if row.note]
        return [
            f"Node {self.node}: {' and '.join(self.path) or 'the root'}",
            Grid(["test", "weight", *own, "impurity", "gain", *extra], lines),
            "\n".join(
                [
                    *["A feature's impurity is the weighted sum over its branches."] * bool(self.rows),
                    *notes,
                    self.reason,
                ]
            ),
        ]


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}" if value == 0 or 0.001 <= value < 1e6 else f"{value:.3e}"


def split_table(
    data: Dataset, learner: Learner = DEFAULT, *, node: int = 0, progress: Progress | None = None
) -> SplitTable:
    """Show how a greedy learner chose the test at a node of its tree, or why it stopped there.

    >>> from puretree import Id3, example
    >>> table = split_table(example("weather"), Id3())
    >>> table.winner, round(table["outlook"].gain, 4)
    ('outlook', 0.2467)
    """
    _greedy(learner)
    return split_table_of(learner.grow(data, expect_progress(progress)), data, learner, node)


def _greedy(learner: Learner) -> Callable[[Dataset], Strategy]:
    inner = as_method(learner).grower
    if not hasattr(inner, "strategy"):
        raise OptionError(f"{type(inner).__name__} does not choose one split at a time, so it has no split table")
    return inner.strategy  # type: ignore[no-any-return]


def split_table_of(tree: Tree, data: Dataset, learner: Learner, node: int) -> SplitTable:
    """Return the table for a tree that `learner` has already grown from `data`."""
    strategy = _greedy(learner)(data)
    nodes, children, parents, depths = tree.outline
    number = expect_node(tree, node)
    way = [number]
    while way[-1]:
        way.append(parents[way[-1]])
    columns = {feature.name: column for column, feature in enumerate(tree.features)}
    sample, path = strategy.root(), []
    for parent, child in pairwise(reversed(way)):
        split, branch = cast(Split, nodes[parent]), children[parent].index(child)
        candidate = Candidate(columns[split.test.feature], split.test, split.missing if split.saw_missing else None)
        sample = strategy.divide(sample, candidate)[branch]
        path.append(f"{value_text(split.test.feature)} {conditions(split, tree.tested[split.test.feature])[branch]}")
    rows = tuple(map(_row, strategy.appraise(sample))) if sample.leaf.weight else ()
    actual = nodes[number]
    winner = actual.test.feature if isinstance(actual, Split) else None
    reason = _reason(strategy, sample, depths[number], actual, rows, learner)
    return SplitTable(number, tuple(path), sample.leaf, rows, winner, reason)


def _row(appraisal: Appraisal) -> SplitRow:
    (_, test, missing), branches = appraisal[:2]
    total = fsum(branch.weight or 0 for branch in branches)
    impurity = fsum(map(cost, branches)) / total
    return SplitRow(test.feature, test, missing, tuple(branches), impurity, *appraisal[2:])


def _reason(
    strategy: Strategy, sample: Sample, depth: int, actual: Node, rows: tuple[SplitRow, ...], learner: Learner
) -> str:
    decision = strategy.decide(sample, depth)
    if isinstance(actual, Leaf):
        if isinstance(decision, str):
            return f"This is a leaf because {decision}."
        inner = as_method(learner).grower
        limit = getattr(inner, "max_leaf_nodes", None)
        causes = [f"the tree had reached max_leaf_nodes={limit}"] * bool(limit)
        if not limit or inner is not learner or getattr(inner, "ccp_alpha", 0) > 0:
            causes.append("it was pruned: the subtree did not save enough errors or impurity")
        name = value_text(decision.candidate.test.feature)
        return f"The best test is on {name}, but this is a leaf because {', or '.join(causes)}."
    name = value_text(actual.test.feature)
    if not isinstance(decision, Division) or decision.candidate.test != actual.test:
        return f"* The test on {name} was chosen for other rows: pruning raised it, or a subtree above it."
    score = attrgetter("gain_ratio" if "ratio" in strategy.rule else "gain")
    best = next(score(row) for row in rows if row.feature == actual.test.feature)
    tied = [
        value_text(row.feature)
        for row in rows
        if row.test != actual.test and isclose(score(row), best, abs_tol=1e-12 * (sample.leaf.impurity or 0))
    ]
    return f"* {name} wins with {strategy.rule}." + f" It ties with {', '.join(tied)}, and comes first." * bool(tied)


def has_split_table(learner: Learner) -> bool:
    """Say whether a learner chooses one split at a time."""
    return hasattr(as_method(learner).grower, "strategy")

"""Choose a tree's size and its smoothing together, by the squared error of its answers on held-out rows.

An error rate cannot see a split that moves a risk from 2% to 30%. The squared error of the probabilities can.
"""

from collections import Counter
from collections.abc import Sequence
from math import fsum, log2
from typing import NamedTuple

from puretree.data.table import Dataset
from puretree.learners.held_rows import HeldRows, truths
from puretree.learners.impurity import gini
from puretree.learners.pruning import collapse_alphas, sums_along_path
from puretree.learners.smoothing import leaning, own_parts
from puretree.model.evidence import cost
from puretree.model.nodes import Node, Split
from puretree.model.tree import Tree

SMOOTHINGS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)
"""How many rows' worth a node may lean on its parent."""

DOUBLING_OF_LOSS, DOUBLING_OF_GAIN = 0.0025, 0.05
"""Twice the leaves must save this share of the root's loss, or of what the best tree gains, if that is less."""

Losses = list[list[float]]
"""A sum of squared errors for each smoothing, and within that for each size."""


class Choice(NamedTuple):
    """Positions in the pruning path and in `SMOOTHINGS`."""

    size: int
    smoothing: int


def squared_error_alphas(tree: Tree) -> list[float]:
    """Return `collapse_alphas` by `squared_error`."""

    def saved(split: Split) -> float:
        return max(0.0, squared_error(split) - fsum(map(squared_error, split.children)))

    return collapse_alphas(tree, saved if tree.classes else None)


def squared_error(node: Node) -> float:
    """Return the sum over a node's rows. For the probabilities of classes, a row's mean is the Gini impurity."""
    return (node.weight or 0) * gini(Counter(dict(node.counts.items()))) if node.counts else cost(node)


def fold_losses(tree: Tree, data: Dataset, held: list[int], tried: Sequence[float], row_weight: float) -> Losses:
    """Score a fold's tree at each alpha that is `tried`, and each smoothing."""
    rows, own, along_path = (
        HeldRows(tree, data, truths(data, held)),
        own_parts(tree),
        sums_along_path(tree, tried, squared_error_alphas(tree)),
    )
    return [along_path(rows.errors(leaning(tree, own, prior * row_weight))) for prior in SMOOTHINGS]


def best_smoothings(folds: Sequence[Losses]) -> list[tuple[float, int]]:
    """Return for each size its least loss over these folds together, and the smoothing that gives it."""
    totals = [list(map(fsum, zip(*own))) for own in zip(*folds)]
    return [(least := min(losses), losses.index(least)) for losses in zip(*totals)]


def choose(folds: Sequence[Losses], leaves: Sequence[int]) -> Choice:
    """Return the size with the least loss, once each has paid for its `leaves`. The smaller wins a tie."""
    sizes = best_smoothings(folds)
    losses = [loss for loss, _ in sizes]
    root = losses[-1]
    price = min(DOUBLING_OF_LOSS * abs(root), DOUBLING_OF_GAIN * (root - min(losses)))
    size = min(reversed(range(len(losses))), key=lambda at: losses[at] + price * log2(leaves[at]))
    _, smoothing = sizes[size]
    return Choice(size, smoothing)

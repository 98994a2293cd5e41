"""`Pruned`: a tree cut back to the size that cross-validates best."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import fsum, inf, sqrt
from typing import Any

from attrs import evolve, field, frozen

from puretree.data.folds import deal_folds, fold_rows
from puretree.data.learner import Learner, Progress, expect_progress, stage
from puretree.data.table import Dataset
from puretree.learners.cart import Cart, RegressionCart
from puretree.learners.id3 import Id3
from puretree.learners.pruning import collapse_alphas, cut_at, path_of
from puretree.learners.weights import class_factors, weighty
from puretree.model.errors import OptionError, brief
from puretree.model.nodes import Split
from puretree.model.options import one_of, option, whole
from puretree.model.printable import Block, Grid, Printable
from puretree.model.text import amount_text
from puretree.model.tree import Tree

SAME_ERROR = 1e-9  # Relative. Errors this close tie, and the smaller tree wins.


def _prunable(_owner: Any, _field: Any, learner: Any) -> None:
    if not isinstance(learner, Cart | RegressionCart | Id3):
        raise OptionError(f"pruning by folds takes a Cart(), RegressionCart() or Id3(), not {brief(learner)}")


@frozen
class Pruned:
    """Grow with `learner`, then prune to the least cross-validated error.

    With `one_se`, take the smallest tree whose error is within one standard error of the least.

    >>> from puretree import example, fit
    >>> fit(example("iris"), Pruned(Cart(), one_se=True)).n_leaves < fit(example("iris")).n_leaves
    True
    """

    learner: Cart | RegressionCart | Id3 = field(validator=_prunable)
    folds: int = option(5, whole(2))
    seed: int = option(0, whole())
    one_se: bool = option(False, one_of(False, True))

    def grow(self, data: Dataset, progress: Progress) -> Tree:
        return pruning_table(data, self, progress=progress).tree


def unpruned(learner: Learner) -> Any:
    """Return the learner that grows the tree: the one inside a `Pruned`, or else this one."""
    return learner.learner if isinstance(learner, Pruned) else learner


@frozen
class PruningRow:
    """One subtree: the alpha that was tried for it, and its error rate or mean squared error on held-out rows."""

    alpha: float
    n_leaves: int
    error: float
    standard_error: float


@frozen
class PruningTable(Printable):
    """The subtrees from largest to smallest, the position of the chosen one, and that tree."""

    rows: tuple[PruningRow, ...]
    chosen: int
    tree: Tree = field(repr=False)

    def __iter__(self) -> Iterator[PruningRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> PruningRow:
        return self.rows[position]

    def blocks(self) -> list[Block]:
        error = "cross-validated " + ("error rate" if self.tree.classes else "mean squared error")
        lines = [
            [
                "chosen" * (at == self.chosen),
                *map(amount_text, (row.alpha, row.n_leaves, row.error, row.standard_error)),
            ]
            for at, row in enumerate(self.rows)
        ]
        return [Grid(["", "alpha", "leaves", error, "standard error"], lines)]


def pruning_table(
    data: Dataset, learner: Pruned | Cart | RegressionCart | Id3, *, progress: Progress | None = None
) -> PruningTable:
    """Cross-validate every subtree on the pruning path. Each fold's tree is grown once.

    >>> from puretree import example
    >>> [row.n_leaves for row in pruning_table(example("iris"), Cart())]
    [9, 7, 5, 4, 3, 2, 1]
    """
    options = learner if isinstance(learner, Pruned) else Pruned(learner)
    progress = expect_progress(progress)
    tree = options.learner.grow(data, stage(progress, 0, options.folds + 1))
    data = evolve(weighty(data), classes=data.classes)
    alphas = collapse_alphas(tree)
    path = path_of(tree, alphas)
    # Each subtree is the cheapest over a range of alphas, for which the geometric mean stands.
    tried = [*(sqrt(step.alpha) * sqrt(after.alpha) for step, after in pairwise(path)), path[-1].alpha]
    weights = _scoring_weights(data, options.learner)
    scale = 1.0 if tree.classes else tree.root.impurity or 1.0
    changes: list[list[tuple[float, float]]] = [[] for _ in range(len(path) + 1)]
    for fold, (kept, held) in enumerate(fold_rows(deal_folds(data, options.folds, options.seed)), 1):
        if any(weights[row] for row in kept):
            rival = options.learner.grow(data.take(kept), stage(progress, fold, options.folds + 1))
            _score_path(rival, data, held, weights, scale, [*tried[:-1], inf], changes)
    progress(1.0)
    total = fsum(weights)
    # With unequal weights the standard error is that of fewer rows.
    effective_rows = 1 / fsum((weight / total) ** 2 for weight in weights)
    means = accumulate(fsum(loss for loss, _ in step) / total for step in changes)
    squares = accumulate(fsum(square for _, square in step) / total for step in changes)
    rows = tuple(
        PruningRow(
            alpha, step.n_leaves, scale * max(mean, 0.0), scale * sqrt(max(square - mean**2, 0.0) / effective_rows)
        )
        for alpha, step, mean, square in zip(tried, path, means, squares)
    )
    slack = SAME_ERROR * rows[-1].error
    chosen = _smallest_within(rows, min(row.error for row in rows) + slack)
    if options.one_se:
        chosen = _smallest_within(rows, rows[chosen].error + rows[chosen].standard_error + slack)
    return PruningTable(rows, chosen, cut_at(tree, alphas, path[chosen].alpha))


def _smallest_within(rows: Sequence[PruningRow], error: float) -> int:
    return max(at for at, row in enumerate(rows) if row.error <= error)


def _scoring_weights(data: Dataset, learner: Cart | RegressionCart | Id3) -> Sequence[float]:
    if not isinstance(learner, Cart) or learner.class_weight is None:
        return data.weights
    factors = dict(zip(data.classes, class_factors(data, learner.class_weight)))
    return [weight * factors[label] for weight, label in zip(data.weights, data.targets)]


def _score_path(
    tree: Tree,
    data: Dataset,
    held: list[int],
    weights: Sequence[float],
    scale: float,
    tried: Sequence[float],
    changes: list[list[tuple[float, float]]],
) -> None:
    """Send the held-out rows down once. A node's loss counts from the alpha at which it is a leaf until it is gone."""
    nodes, children, parents, _ = tree.outline
    firsts = [bisect_left(tried, alpha) for alpha in collapse_alphas(tree)]
    columns = {feature.name: cells for feature, cells in zip(data.features, data.columns)}
    pending = [(0, held)]
    while pending:
        number, rows = pending.pop()
        node, first, end = nodes[number], firsts[number], firsts[parents[number]] if number else len(tried)
        if first < end:
            if tree.classes:
                loss = square = fsum([weights[row] for row in rows if data.targets[row] != node.prediction])
            else:
                errors = [(weights[row], (data.targets[row] - node.prediction) ** 2 / scale) for row in rows]
                loss, square = fsum([w * e for w, e in errors]), fsum([w * e * e for w, e in errors])
            changes[first].append((loss, square))
            changes[end].append((-loss, -square))
        if isinstance(node, Split):
            parts: dict[int, list[int]] = {}
            cells, route = columns[node.test.feature], node.route
            for row in rows:
                parts.setdefault(route(cells[row]) or 0, []).append(row)
            pending += [(children[number][branch], part) for branch, part in parts.items()]

"""`Pruned`: a tree cut back to the size that cross-validates best."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import fsum, inf, sqrt
from typing import Any

from attrs import evolve, field, frozen

from puretree.base.errors import OptionError, brief
from puretree.base.executors import Executor
from puretree.base.options import one_of, option, whole
from puretree.base.progress import Progress, expect_progress, stage
from puretree.data.folds import deal_folds, fold_rows
from puretree.data.table import Dataset
from puretree.learners.cart import Cart, RegressionCart
from puretree.learners.id3 import Id3
from puretree.learners.protocol import Fitted, Learner, Method, as_method
from puretree.learners.pruning import collapse_alphas, cut_at, path_of
from puretree.learners.pruning_table import PruningRow, PruningTable
from puretree.learners.search.weights import class_factors, weighty
from puretree.model.nodes import Split
from puretree.model.tree import Tree

SAME_ERROR = 1e-9  # Relative. Errors this close tie, and the smaller tree wins.


def _prunable(_owner: Any, _field: Any, learner: Any) -> None:
    if not isinstance(learner, Cart | RegressionCart | Id3):
        raise OptionError(f"pruning by folds takes a Cart(), RegressionCart() or Id3(), not {brief(learner)}")


@frozen
class Pruned(Method):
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

    def run(self, data: Dataset, progress: Progress, executor: Executor | None = None) -> Fitted:
        table = pruning_table(data, self, progress=progress)
        return Fitted(table.tree, pruning=table)

    @property
    def grower(self) -> Learner:
        return self.learner

    def with_options(self, **changes: object) -> "Pruned":
        return evolve(self, learner=as_method(self.learner).with_options(**changes))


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
    return PruningTable(
        rows, chosen, cut_at(tree, alphas, path[chosen].alpha), "error rate" if tree.classes else "mean squared error"
    )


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

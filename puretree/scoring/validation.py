"""`cross_validate`: how a learner does on rows that it has not seen."""

from collections.abc import Iterable, Mapping
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from puretree.base.errors import DataError, OptionError
from puretree.base.options import whole
from puretree.base.printable import Block, Printable
from puretree.base.progress import Progress, expect_progress, silent, stage
from puretree.base.scalars import Value
from puretree.data.folds import deal_folds, fold_rows
from puretree.data.frames import as_list
from puretree.data.table import Dataset, expect_dataset, pick
from puretree.learners.protocol import Learner, expect_learner
from puretree.model.tree import Tree
from puretree.predicting.tables import predict, sparse_probabilities
from puretree.scoring.metrics import score
from puretree.scoring.scores import ClassScores, Scores

if TYPE_CHECKING:
    from concurrent.futures import Executor


@frozen
class CrossValidation(Printable):
    """The scores of all held-out predictions together and of each fold, with each fold's tree.

    `folds` and `predictions` give each row's fold and what the tree that had not seen it predicts.
    """

    overall: Scores
    per_fold: tuple[Scores, ...] = field(repr=False)
    trees: tuple[Tree, ...] = field(repr=False)
    folds: tuple[int, ...] = field(repr=False)
    predictions: tuple[Value, ...] = field(repr=False)

    def blocks(self) -> list[Block]:
        name = "accuracy" if isinstance(self.overall, ClassScores) else "R²"
        figures = [headline_figure(scores) for scores in self.per_fold]
        spread = f", sd {stdev(figures):.4f}" if len(figures) > 1 else ""
        shown = " ".join(f"{figure:.4f}" for figure in figures[:10]) + " ..." * (len(figures) > 10)
        first, *rest = self.overall.blocks()
        return [f"{first}\n{name} by fold: {shown} (mean {fmean(figures):.4f}{spread})", *rest]


def headline_figure(scores: Scores) -> float:
    """Return the accuracy, or for regression R²."""
    return scores.accuracy if isinstance(scores, ClassScores) else scores.r2


def cross_validate(
    data: Dataset,
    learner: Learner,
    *,
    folds: int | Iterable[int] = 5,
    seed: int = 0,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> CrossValidation:
    """Fit on all folds but one and predict that one, for each fold. `executor` changes no result.

    `folds` is how many to deal, with each class spread evenly, or a fold number for each row.

    >>> from puretree import Cart, example
    >>> cross_validate(example("iris"), Cart(max_depth=1)).overall.headline
    'accuracy 0.6667 (100 of 150 right)'
    """
    numbers = _fold_numbers(expect_dataset(data), folds, seed)
    parts = list(fold_rows(numbers))
    trees = _grow_all(data, expect_learner(learner), [kept for kept, _ in parts], executor, expect_progress(progress))
    predictions: list[Value] = [None] * len(data)
    probabilities: list[Mapping[Value, float]] = [{}] * len(data)
    for tree, (_, held) in zip(trees, parts):
        test = data.take(held)
        for row, guess in zip(held, predict(tree, test)):
            predictions[row] = guess
        for row, shares in zip(held, sparse_probabilities(tree, test) if tree.classes else ()):
            probabilities[row] = shares

    def scores(rows: list[int]) -> Scores:
        return score(
            pick(data.targets, rows),
            pick(predictions, rows),
            probabilities=pick(probabilities, rows),
            weights=pick(data.weights, rows),
            task=trees[0].task,
            order=data.classes,
        )

    per_fold = tuple(scores(held) for _, held in parts if any(pick(data.weights, held)))
    return CrossValidation(scores(list(range(len(data)))), per_fold, trees, tuple(numbers), tuple(predictions))


def _fold_numbers(data: Dataset, folds: Any, seed: int) -> list[int]:
    if isinstance(folds, Iterable):
        numbers = as_list(folds, "folds")
        for number in numbers:
            whole()("each fold number", number)
        if len(numbers) != len(data) or len(set(numbers)) < 2:
            raise OptionError(f"folds must give each of the {len(data)} rows a number, and not all the same")
        return list(map(int, numbers))
    whole(2)("folds", folds)
    if len(data) < 2:
        raise DataError("cross-validation needs at least two rows")
    return deal_folds(data, int(folds), seed)


def _grow_all(
    data: Dataset, learner: Learner, parts: list[list[int]], executor: "Executor | None", progress: Progress
) -> tuple[Tree, ...]:
    if executor is None:
        return tuple(learner.grow(data.take(rows), stage(progress, at, len(parts))) for at, rows in enumerate(parts))
    if not hasattr(executor, "map"):
        raise OptionError(f"executor must be a concurrent.futures.Executor, not a {type(executor).__name__}")
    trees = []
    for tree in executor.map(_grow, [learner] * len(parts), [data.take(rows) for rows in parts]):
        trees.append(tree)
        progress(len(trees) / len(parts))
    return tuple(trees)


def _grow(learner: Learner, data: Dataset) -> Tree:
    return learner.grow(data, silent)

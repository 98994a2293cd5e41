"""Fit a learner and score it honestly: the work that the command and the report share."""

from typing import TYPE_CHECKING, NamedTuple

from attrs import frozen

from puretree.base.options import whole
from puretree.base.progress import Progress
from puretree.data.table import Dataset, expect_dataset
from puretree.learners.cart import Cart, RegressionCart
from puretree.learners.protocol import Learner, as_method, expect_learner
from puretree.learners.pruned import Pruned
from puretree.learners.pruning_table import PruningTable
from puretree.model.tree import Tree
from puretree.scoring.metrics import evaluate
from puretree.scoring.scores import Scores
from puretree.scoring.validation import CrossValidation, cross_validate

if TYPE_CHECKING:
    from concurrent.futures import Executor

FEWEST_ROWS = 30  # With fewer, a fold holds a handful of rows, and its verdict is noise.


def default_learner(data: Dataset, seed: int = 0) -> Learner:
    """Return CART for the data's task, pruned if there are rows enough to cross-validate."""
    learner = Cart() if expect_dataset(data).classes else RegressionCart()
    return Pruned(learner, seed=seed) if len(data) >= FEWEST_ROWS else learner


class Study(NamedTuple):
    """A tree fitted on all rows, how its size was settled, and its scores."""

    tree: Tree
    pruning: PruningTable | None
    note: str
    training: Scores
    validation: CrossValidation | None
    why_not_validated: str

    @property
    def size(self) -> str:
        leaves, grown = self.tree.n_leaves, self.pruning.rows[0].n_leaves if self.pruning else 0
        text = f"{leaves} {'leaf' if leaves == 1 else 'leaves'}, depth {self.tree.depth}"
        if self.note:
            return self.note
        return (
            f"pruned from {grown} leaves to {text}"
            if grown > leaves
            else text + "; pruning kept them all" * bool(grown)
        )


@frozen
class _BestInTime:
    """Takes the best tree found, where `Optimal` itself would raise."""

    learner: Learner

    def grow(self, data: Dataset, progress: Progress) -> Tree:
        return as_method(self.learner).run(data, progress).model


def study(
    data: Dataset, learner: Learner, *, folds: int, seed: int, executor: "Executor | None", progress: Progress
) -> Study:
    """Fit on all rows, and cross-validate the whole learner, its pruning too, unless `folds` is 0."""
    whole(0)("folds", folds)
    expect_learner(learner)
    why_not = (
        "cross-validation was not asked for"
        if not folds
        else f"{len(expect_dataset(data))} rows are too few to cross-validate"
    )
    validates = bool(folds) and len(data) >= FEWEST_ROWS
    first = 1 / (1 + folds * validates)

    def fitting(share: float) -> None:
        progress(share * first)

    fitted = as_method(learner).run(data, fitting, executor)
    tree = fitted.model
    validation = None
    if validates:
        rival = _BestInTime(learner)
        validation = cross_validate(
            data,
            rival,
            folds=folds,
            seed=seed,
            executor=executor,
            progress=lambda share: progress(first + share * (1 - first)),
        )
    return Study(tree, fitted.pruning, fitted.note, evaluate(tree, data), validation, "" if validates else why_not)

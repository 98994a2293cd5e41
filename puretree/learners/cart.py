"""CART: binary trees for classes and for numbers."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

from attrs import field, frozen

from puretree.base.errors import OptionError, brief, listing
from puretree.base.limits import MAX_WEIGHT
from puretree.base.options import Check, amount, option, plain, whole
from puretree.base.progress import Progress
from puretree.base.scalars import Value
from puretree.data.table import Dataset
from puretree.learners.grower import NO_CANDIDATE, PURE, Appraisal, Division, grow
from puretree.learners.impurity import Criterion, entropy, gini, variance
from puretree.learners.pruning import prune
from puretree.learners.search.candidates import Candidate, rounding
from puretree.learners.search.problem import ClassProblem, NumberProblem
from puretree.learners.search.sample import Sample, Search
from puretree.learners.search.tuned.classes import ClassSearch
from puretree.learners.search.tuned.numbers import NumberSearch
from puretree.learners.sweep import PlainSweep
from puretree.model.evidence import decrease
from puretree.model.tree import Tree
from puretree.model.values import FrozenMap

_CRITERIA: Mapping[str, Criterion] = {"gini": gini, "entropy": entropy}


def _criterion(*names: str) -> Check:
    def check(name: str, value: Any) -> None:
        if not callable(value) and value not in names:
            raise OptionError(f"{name} must be {listing(names)} or a function of a Counter, not {brief(value)}")

    return check


def _rows_or_share(least: int) -> Check:
    def check(name: str, value: Any) -> None:
        if not (type(value) is float and 0 < value <= 1) and not (type(value) is int and value >= least):
            raise OptionError(f"{name} must be at least {least} rows, or a share up to 1.0, not {brief(value)}")

    return check


def _class_weight(value: Mapping[Value, float] | str | None) -> FrozenMap[Value, float] | str | None:
    if isinstance(value, Mapping):
        for label, factor in value.items():
            amount(most=MAX_WEIGHT)(f"class_weight[{label!r}]", factor)
        return FrozenMap((plain(label), plain(factor)) for label, factor in value.items())
    if value is not None and (not isinstance(value, str) or value != "balanced"):
        raise OptionError(f"class_weight must be None, 'balanced' or a mapping of labels, not {brief(value)}")
    return value


@frozen(kw_only=True)
class CartOptions:
    """The limits that `Cart` and `RegressionCart` share, with scikit-learn's names and meanings."""

    max_depth: int | None = option(None, whole(0, optional=True))
    min_samples_split: int | float = option(2, _rows_or_share(2))
    min_samples_leaf: int | float = option(1, _rows_or_share(1))
    max_leaf_nodes: int | None = option(None, whole(1, optional=True))
    min_impurity_decrease: float = option(0.0, amount())
    ccp_alpha: float = option(0.0, amount())

    def strategy(self, data: Dataset) -> "CartStrategy":
        raise NotImplementedError

    def grow(self, data: Dataset, progress: Progress) -> Tree:
        strategy = self.strategy(data)
        tree = strategy.search.problem.tree(grow(strategy, progress, self.max_leaf_nodes))
        return prune(tree, alpha=self.ccp_alpha) if self.ccp_alpha else tree


@frozen(kw_only=True)
class Cart(CartOptions):
    """Binary classification trees. `criterion` is "gini", "entropy", or any function of a `Counter`.

    >>> from puretree import example, fit
    >>> fit(example("iris"), Cart(criterion="entropy", max_leaf_nodes=4)).n_leaves
    4
    """

    criterion: str | Criterion = option("gini", _criterion(*_CRITERIA))
    class_weight: FrozenMap[Value, float] | str | None = field(default=None, converter=_class_weight)

    def strategy(self, data: Dataset) -> "CartStrategy":
        if isinstance(self.class_weight, Mapping) and (unknown := self.class_weight.keys() - set(data.classes)):
            names = listing(sorted(unknown, key=repr))
            raise OptionError(f"class_weight names {names}, but the classes are {listing(data.classes)}")
        criterion = _CRITERIA[self.criterion] if isinstance(self.criterion, str) else self.criterion
        problem = ClassProblem(data, criterion, self.class_weight)
        min_rows = _rows(self.min_samples_leaf, len(problem.rows))
        tuned = isinstance(self.criterion, str)
        return CartStrategy(self, ClassSearch(problem, min_rows) if tuned else PlainSweep(problem, min_rows))


@frozen(kw_only=True)
class RegressionCart(CartOptions):
    """Binary trees for a numeric target. `criterion` is "squared_error", or a function of a `Counter` of targets.

    >>> from puretree import dataset, fit
    >>> print(fit(dataset([[1], [2], [3]], [1.0, 2.0, 9.0]), RegressionCart(max_depth=1)))
    [1] x0 <= 2.5: 1.5 (2, sd 0.5)
    [2] x0 > 2.5: 9 (1)
    """

    criterion: str | Criterion = option("squared_error", _criterion("squared_error"))

    def strategy(self, data: Dataset) -> "CartStrategy":
        problem = NumberProblem(data, variance if isinstance(self.criterion, str) else self.criterion)
        min_rows = _rows(self.min_samples_leaf, len(problem.rows))
        tuned = isinstance(self.criterion, str)
        return CartStrategy(self, NumberSearch(problem, min_rows) if tuned else PlainSweep(problem, min_rows))


def _rows(limit: float, total: int) -> int:
    return limit if isinstance(limit, int) else ceil(limit * total)


class CartStrategy:
    """Take the best split in two, even one that gains nothing, unless a limit forbids it."""

    blends = False
    rule = "the highest gain"

    def __init__(self, options: CartOptions, search: Search) -> None:
        self.options, self.search = options, search
        self.root, self.divide = search.root, search.divide
        problem = search.problem
        self._min_split = _rows(options.min_samples_split, len(problem.rows))
        self._min_decrease = options.min_impurity_decrease * (sum(problem.units) / problem.denominator)

    def decide(self, sample: Sample, depth: int) -> Division | str:
        options, search = self.options, self.search
        if search.problem.is_pure(sample.totals):
            return PURE
        if depth == options.max_depth:
            return f"it is at max_depth={options.max_depth}"
        if len(sample.rows) < self._min_split:
            return f"it has fewer rows than min_samples_split={options.min_samples_split}"
        candidate = search.best(sample) if len(sample.rows) >= 2 * search.min_rows else None
        if candidate is None:
            return NO_CANDIDATE + f" and leaves min_samples_leaf={options.min_samples_leaf}" * (search.min_rows > 1)
        children = search.divide(sample, candidate, depth + 1 == options.max_depth)
        if self._min_decrease:
            saved = decrease(sample.leaf, [child.leaf for child in children])
            if not saved or saved + rounding(sample.leaf) * (sample.leaf.weight or 0) < self._min_decrease:
                return f"its best split gains less than min_impurity_decrease={options.min_impurity_decrease}"
        return Division(candidate, children)

    def appraise(self, sample: Sample) -> Sequence[Appraisal]:
        found = (self.search.best(sample, column) for column in range(len(self.search.problem.columns)))
        return [self._appraisal(sample, candidate) for candidate in found if candidate]

    def _appraisal(self, sample: Sample, candidate: Candidate) -> Appraisal:
        branches = [child.leaf for child in self.search.divide(sample, candidate, True)]
        return Appraisal(candidate, branches, decrease(sample.leaf, branches) / (sample.leaf.weight or 1))

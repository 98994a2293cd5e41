"""The training table as learners see it: rows are numbers, and sums are exact.

Every float is an integer times a power of two. Weights and numeric targets are held as such integers, so no sum
depends on the order of the rows, and a weight of 3 is exactly three rows.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress
from math import inf
from typing import Any, cast

from puretree.base.errors import DataError, OptionError, brief
from puretree.base.scalars import Value, tidy
from puretree.data.build import check_numeric
from puretree.data.table import Dataset, expect_dataset, pick
from puretree.learners.impurity import Criterion, entropy, gini
from puretree.learners.search.candidates import Candidate
from puretree.learners.search.weights import as_integers, class_factors, weighty
from puretree.model import unchecked
from puretree.model.nodes import Leaf, Node
from puretree.model.tests import Subset, Threshold
from puretree.model.tree import Tree
from puretree.model.values import Counts

Rows = list[int]
Totals = tuple[Any, ...]


def expect_classes(data: Dataset) -> Dataset:
    """Refuse data whose task is regression."""
    if expect_dataset(data).task == "regression":
        raise DataError(
            f"the target {data.target!r} is a quantity, and this learner predicts classes; use RegressionCart, "
            'or read the data with task="classification" (--task classification)'
        )
    return data


class Problem:
    """Columns and weights. A row's weight is `units[row] / denominator`; `totals` sum rows up, exactly."""

    classes: tuple[Value, ...] = ()

    def __init__(self, data: Dataset, criterion: Criterion, units: Sequence[int], denominator: int) -> None:
        self.data, self.criterion = data, criterion
        self.features, self.columns = data.features, data.columns
        self.units, self.denominator = units, denominator
        self.weighted = denominator != 1 or units.count(1) != len(units)
        self.rows: Rows = list(compress(range(len(units)), units))
        if not self.rows:
            raise OptionError("class_weight leaves no row with any weight")

    def totals(self, rows: Rows) -> Totals:
        raise NotImplementedError

    def without(self, whole: Totals, part: Totals) -> Totals:
        raise NotImplementedError

    def is_pure(self, totals: Totals) -> bool:
        raise NotImplementedError

    def leaf(self, totals: Totals) -> Leaf:
        raise NotImplementedError

    def vectors(self, parts: Sequence[Totals]) -> Sequence[Sequence[int]]:
        """Lay totals out as `rankings` takes them."""
        raise NotImplementedError

    def tally(self, rows: Sequence[int]) -> Counter[Any]:
        """Return the weight of each target value among these rows."""
        targets, units = self.data.targets, self.units
        if not self.weighted:
            return Counter(pick(targets, rows))
        sums: Counter[Any] = Counter()
        for row in rows:
            sums[targets[row]] += units[row]
        return Counter({target: total / self.denominator for target, total in sums.items()})

    def impurity(self, counts: Counter[Any]) -> float:
        """Call the criterion, which may be a user's, and check what it gives."""
        value = self.criterion(counts)
        if not hasattr(value, "__float__") or not -1e-12 <= value < inf:
            raise OptionError(f"the criterion must give a finite number of at least 0, not {brief(value)}")
        return max(0.0, float(value))

    def groups(self, rows: Rows, column: int) -> dict[Value, Rows]:
        """Return the rows of each value, in the column's order, and last those of None if there are any."""
        cells, found = self.columns[column], dict[Value, Rows]()
        for row in rows:
            found.setdefault(cells[row], []).append(row)
        gaps = found.pop(None, None)
        in_order = sorted(found, key=self.codes[column].__getitem__ if self.codes[column] else None)
        return {value: found[value] for value in in_order} | ({None: gaps} if gaps else {})

    @cached_property
    def codes(self) -> list[dict[Value, int]]:
        """For each column, the position of each category; missing values come last."""
        return [
            {value: at for at, value in enumerate((*feature.values, None))} if feature.kind == "category" else {}
            for feature in self.features
        ]

    def partition(self, rows: Rows, candidate: Candidate) -> list[Rows]:
        """Return the rows of each branch."""
        column, test, missing = candidate
        cells = self.columns[column]
        left: Rows = []
        right: Rows = []
        if missing is None and type(test) is Threshold:
            cut = test.value
            for row in rows:
                (left if cells[row] <= cut else right).append(row)
            return [left, right]
        if type(test) is Subset:
            members = test.left | {None} if missing == 0 else test.left
            for row in rows:
                (left if cells[row] in members else right).append(row)
            return [left, right]
        parts: list[Rows] = [[] for _ in range(test.n_branches)]
        for row in rows:
            branch = test.branch(cells[row])
            parts[missing or 0 if branch is None else branch].append(row)
        return parts

    def tree(self, root: Node) -> Tree:
        return unchecked.tree(
            Tree(Leaf(root.prediction), self.features, self.data.target, self.classes, reading=self.data.reading), root
        )


class ClassProblem(Problem):
    """Totals are (class number, units) pairs, in order, for the classes that are present."""

    def __init__(
        self, data: Dataset, criterion: Criterion, class_weight: Mapping[Value, float] | str | None = None
    ) -> None:
        data = weighty(expect_classes(data))
        self.classes = data.classes
        numbers = {label: number for number, label in enumerate(data.classes)}
        self.labels: list[int] = list(pick(numbers, data.targets))
        units, denominator = as_integers(data.weights)
        if class_weight is not None:
            factors, scale = as_integers(class_factors(data, class_weight))
            units, denominator = ([unit * factors[c] for unit, c in zip(units, self.labels)], denominator * scale)
        super().__init__(data, criterion, units, denominator)
        self._leaves: dict[Totals, Leaf] = {}

    def totals(self, rows: Rows) -> Totals:
        labels, units = self.labels, self.units
        if len(rows) > 100 and not self.weighted:
            return tuple(sorted(Counter(pick(labels, rows)).items()))
        sums: dict[int, int] = {}
        for row in rows:
            label = labels[row]
            sums[label] = sums.get(label, 0) + units[row]
        return tuple(sorted(sums.items()))

    def without(self, whole: Totals, part: Totals) -> Totals:
        taken = dict(part).get
        return tuple([(label, rest) for label, total in whole if (rest := total - taken(label, 0))])

    def is_pure(self, totals: Totals) -> bool:
        return len(totals) < 2

    def leaf(self, totals: Totals) -> Leaf:
        if (leaf := self._leaves.get(totals)) is not None:  # Small nodes repeat the same few totals.
            return leaf
        counts, units, most, prediction = {}, 0, -1.0, None
        for label, total in totals:
            counts[self.classes[label]] = count = tidy(total / self.denominator) if self.weighted else total
            units += total
            if count > most:
                most, prediction = count, self.classes[label]
        if self.criterion is gini or self.criterion is entropy:  # They only read values, and a Counter is slow to make.
            impurity = self.criterion(cast(Any, counts)) if len(counts) > 1 else 0.0
        else:
            impurity = self.impurity(Counter(counts))
        weight = tidy(units / self.denominator) if self.weighted else units
        leaf = self._leaves[totals] = unchecked.leaf(prediction, weight, impurity, Counts(counts))
        return leaf

    def vectors(self, parts: Sequence[Totals]) -> Sequence[Sequence[int]]:
        present = sorted({label for part in parts for label, _ in part})
        return [[sums.get(label, 0) for label in present] for sums in map(dict, parts)]


class NumberProblem(Problem):
    """Totals are the sums of units, of units × target and of units × target², with targets as integers."""

    def __init__(self, data: Dataset, criterion: Criterion) -> None:
        data = weighty(data)
        check_numeric(data.targets, data.target)
        self.values, self.scale = as_integers(data.targets)
        super().__init__(data, criterion, *as_integers(data.weights))

    def totals(self, rows: Rows) -> Totals:
        values, units = self.values, self.units
        weight = total = squares = 0
        for row in rows:
            unit, value = units[row], values[row]
            weight += unit
            total += unit * value
            squares += unit * value * value
        return weight, total, squares

    def without(self, whole: Totals, part: Totals) -> Totals:
        return whole[0] - part[0], whole[1] - part[1], whole[2] - part[2]

    def is_pure(self, totals: Totals) -> bool:
        return bool(totals[0] * totals[2] == totals[1] * totals[1])

    def leaf(self, totals: Totals) -> Leaf:
        weight, total, squares = totals
        scale = weight * self.scale
        return unchecked.leaf(
            total / scale + 0.0,
            tidy(weight / self.denominator) if self.weighted else weight,
            (weight * squares - total * total) / (scale * scale),
        )

    def vectors(self, parts: Sequence[Totals]) -> Sequence[Sequence[int]]:
        return [part[:2] for part in parts]

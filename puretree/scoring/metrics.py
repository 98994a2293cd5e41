"""`score` and `evaluate`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum, sqrt
from typing import Any
from warnings import warn

from puretree.base.errors import DataError, DataWarning, brief, listing
from puretree.base.options import one_of
from puretree.base.scalars import Value, tidy
from puretree.data.build import check_numeric, infer_task
from puretree.data.column_checks import Cells
from puretree.data.frames import as_list
from puretree.data.table import Dataset, expect_dataset
from puretree.model.tree import Tree, expect_tree
from puretree.model.values import Counts, FrozenMap, Task, distinct
from puretree.predicting.tables import predict, sparse_probabilities
from puretree.scoring.inputs import complete_column, expect_length, row_weights
from puretree.scoring.roc import RocCurve, curve_of
from puretree.scoring.scores import ClassScores, Metric, NumberScores, Scores

Probabilities = Sequence[Mapping[Value, float]]


def evaluate(tree: Tree, data: Dataset) -> Scores:
    """Score a tree on data, with the data's weights and the tree's probabilities.

    >>> from puretree import Cart, example, fit
    >>> evaluate(fit(example("iris"), Cart(max_depth=2)), example("iris")).accuracy
    0.96
    """
    expect_tree(tree)
    if isinstance(data, Dataset) and not data.is_labelled:
        labelled = data.take(row for row, label in enumerate(data.targets) if label is not None)
        if not len(labelled):
            raise DataError(f"no row has the target {data.target!r}, so there is nothing to score against")
        warn(f"left out {len(data) - len(labelled)} rows with no {data.target!r}", DataWarning, stacklevel=2)
        data = labelled
    if tree.classes and set(tree.classes).isdisjoint(expect_dataset(data).targets):
        warn(f"no label of {data.target!r} is one of the tree's classes, {listing(tree.classes)}", DataWarning, 2)
    return score(
        expect_dataset(data).targets,
        predict(tree, data),
        probabilities=sparse_probabilities(tree, data) if tree.classes else None,
        weights=data.weights,
        task=tree.task,
        order=tree.classes,
    )


def score(
    y_true: Any,
    y_pred: Any,
    *,
    probabilities: Any = None,
    weights: Any = None,
    task: Task | None = None,
    order: Sequence[Value] | None = None,
) -> Scores:
    """Compare predictions with the truth. The classes are those that occur: first by `order`, then sorted.

    `probabilities` holds a `{label: probability}` for each row. The task follows the rule of `dataset`.

    >>> scores = score("aab", "abb")
    >>> scores.confusion["a"], scores.recall.macro
    ({'a': 1, 'b': 1}, 0.75)
    """
    one_of(None, "classification", "regression")("task", task)
    truth = complete_column(y_true, "y_true")
    size = len(truth.values)
    guesses = complete_column(y_pred, "y_pred", size)
    amounts = row_weights(weights, size)
    if truth.holds != guesses.holds:
        raise DataError(f"the true values are {truth.holds}, but the predictions are {guesses.holds}")
    if task is None and probabilities is None:
        task = infer_task(Cells(truth.values + guesses.values, truth.holds))
    if task == "regression":
        check_numeric(truth.values + guesses.values, "y")
        return _number_scores(truth.values, guesses.values, amounts)
    if probabilities is not None:
        probabilities = as_list(probabilities, "probabilities")
        expect_length(probabilities, "probabilities", size)
        for number, row in {id(row): (number, row) for number, row in enumerate(probabilities)}.values():
            if not isinstance(row, Mapping) or not all(_is_probability(p) for p in row.values()):
                raise DataError(f"row {number} of probabilities must map labels to 0..1, not {brief(row)}")
    return _class_scores(truth.values, guesses.values, amounts, probabilities, distinct(order or (), "order"))


def _is_probability(value: Any) -> bool:
    return hasattr(value, "__float__") and bool(0 <= value <= 1 + 1e-9)


def _number_scores(truth: Sequence[float], guesses: Sequence[float], weights: Sequence[float]) -> NumberScores:
    total = fsum(weights)
    residuals = [true - guess for true, guess in zip(truth, guesses)]
    origin = next(true for true, weight in zip(truth, weights) if weight)  # Makes a constant truth exactly 0.
    mean = fsum(w * (true - origin) for true, w in zip(truth, weights)) / total
    spread = fsum(w * (true - origin - mean) ** 2 for true, w in zip(truth, weights))
    squared = fsum(w * residual**2 for residual, w in zip(residuals, weights))
    return NumberScores(
        weight=tidy(total),
        r2=1 - squared / spread if spread else float(not squared),
        rmse=sqrt(squared / total),
        mae=fsum(w * abs(residual) for residual, w in zip(residuals, weights)) / total,
    )


def _class_scores(
    truth: Sequence[Value],
    guesses: Sequence[Value],
    weights: Sequence[float],
    probabilities: Probabilities | None,
    order: Sequence[Value],
) -> ClassScores:
    present = {*truth, *guesses}
    classes = (*(label for label in order if label in present), *sorted(present.difference(order)))
    position = {label: at for at, label in enumerate(classes)}
    cells = defaultdict(list)
    for true, guess, weight in zip(truth, guesses, weights):
        cells[position[true], position[guess]].append(weight)
    confusion: dict[Value, dict[Value, float]] = {label: {} for label in classes}
    predicted = dict.fromkeys(classes, 0.0)
    for (row, column), parts in sorted(cells.items()):
        weight = confusion[classes[row]][classes[column]] = tidy(fsum(parts))
        predicted[classes[column]] += weight
    support = {label: fsum(confusion[label].values()) for label in classes}
    right = {label: confusion[label].get(label, 0) for label in classes}
    total = fsum(support.values())

    def ratio(scale: int, wholes: Mapping[Value, float]) -> Metric:
        values = {label: scale * right[label] / whole if whole else 0.0 for label, whole in wholes.items()}
        return _metric(values, classes, support, [label for label in classes if not wholes[label]])

    curves = _curves(truth, [{guess: 1} for guess in guesses] if probabilities is None else probabilities, weights)
    areas = {label: curves[label].auc if label in curves else 0.0 for label in classes}
    return ClassScores(
        weight=tidy(total),
        accuracy=fsum(right.values()) / total,
        classes=classes,
        confusion=FrozenMap((label, Counts(row)) for label, row in confusion.items()),
        precision=ratio(1, predicted),
        recall=ratio(1, support),
        f1=ratio(2, {label: predicted[label] + support[label] for label in classes}),
        auc=_metric(areas, list(curves), support, [label for label in classes if label not in curves]),
        auc_from_labels=probabilities is None,
        roc=FrozenMap((label, curves[label]) for label in classes if label in curves),
    )


def _metric(
    values: Mapping[Value, float], counted: Sequence[Value], support: Mapping[Value, float], undefined: list[Value]
) -> Metric:
    macro = fsum(values[label] for label in counted) / (len(counted) or 1)
    total = fsum(support[label] for label in counted)
    weighted = fsum(values[label] * support[label] for label in counted) / (total or 1)
    return Metric(FrozenMap(values), macro, weighted, tuple(undefined))


def _curves(truth: Sequence[Value], probabilities: Probabilities, weights: Sequence[float]) -> dict[Value, RocCurve]:
    """Return each class's curve. Rows that share their probabilities go together, so that many classes stay cheap."""
    groups: dict[int, tuple[Mapping[Value, float], defaultdict[Value, list[float]]]] = {}
    for true, row, weight in zip(truth, probabilities, weights):
        groups.setdefault(id(row), (row, defaultdict(list)))[1][true].append(weight)
    own, others = defaultdict(list), defaultdict(list)
    for row, members in groups.values():
        sums = {true: fsum(parts) for true, parts in members.items()}
        size = fsum(sums.values())
        for true, weight in sums.items():
            own[true].append((row.get(true, 0), weight))
        for label, probability in row.items():
            if probability and (weight := size - sums.get(label, 0)):
                others[label].append((probability, weight))
    total = fsum(weights)
    curves = {}
    for label, positive in own.items():
        unscored = total - fsum(weight for _, weight in (*positive, *others[label]))
        zeros = [(0.0, unscored)] if unscored > 1e-12 * total else []
        if curve := curve_of(positive, [*others[label], *zeros]):
            curves[label] = curve
    return curves

"""Plots of how well a tree or a learner does."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from math import fsum, log10
from typing import Any

from attrs import evolve

from puretree.base.errors import DataError, OptionError
from puretree.base.wording import amount_text, value_text
from puretree.data.table import Dataset, expect_dataset
from puretree.learners.fit import fit
from puretree.learners.protocol import Learner, expect_learner, learner_text
from puretree.learners.pruned import Pruned, pruning_table
from puretree.learners.pruning_table import PruningTable
from puretree.model.tree import Tree
from puretree.predicting.tables import predict
from puretree.scoring.metrics import evaluate
from puretree.scoring.roc import RocCurve
from puretree.scoring.scores import ClassScores
from puretree.scoring.validation import CrossValidation, cross_validate, headline_figure
from puretree.views.axes import Axes, Key, Scale, finish, grid, linear, mark, stroke
from puretree.views.data_plots import sampled
from puretree.views.svg import INK, MUTED, PALETTE, Canvas, Picture, colour_of

MOST_CLASSES = 30
MOST_POINTS = 2000
_DASHES = (None, "6 3", "2 2", "8 3 2 3")


def _class_scores(source: Any, data: Dataset | None) -> ClassScores:
    if isinstance(source, Tree):
        source = evaluate(source, expect_dataset(data))
    scores = source.overall if isinstance(source, CrossValidation) else source
    if not isinstance(scores, ClassScores):
        raise DataError("this plot needs a classification tree and data, or their scores, or a cross-validation")
    return scores


def _largest_classes(scores: ClassScores) -> tuple[list[Any], str]:
    largest = set(sorted(scores.classes, key=lambda label: -fsum(scores.confusion[label].values()))[:MOST_CLASSES])
    note = f"The {len(largest)} largest of {len(scores.classes)} classes." * (len(largest) < len(scores.classes))
    return [label for label in scores.classes if label in largest], note


def confusion_matrix(source: Tree | ClassScores | CrossValidation, data: Dataset | None = None) -> Picture:
    """Draw true against predicted classes: of a tree on `data`, of scores, or of a cross-validation."""
    scores = _class_scores(source, data)
    classes, note = _largest_classes(scores)
    rows = [(scores.confusion[true], fsum(scores.confusion[true].values())) for true in classes]
    cells = [
        [(amount_text(row[c]), PALETTE[0], 0.08 + 0.92 * row[c] / total) if row[c] else ("", INK, 0) for c in classes]
        for row, total in rows
    ]
    canvas = Canvas("Confusion matrix")
    size = grid(canvas, list(map(value_text, classes)), cells)
    canvas.text(size / 2, canvas.bottom + 8, "predicted", "middle", fill=MUTED)
    canvas.text(canvas.left - 10, size / 2, "true", "middle", fill=MUTED, upright=True)
    finish(canvas, "Confusion matrix", notes=[f"{scores.headline}. Shading is by the share of the true class.", note])
    return canvas.picture()


def roc_curves(source: Tree | ClassScores | CrossValidation, data: Dataset | None = None) -> Picture:
    """Draw each class against the rest, and the macro average. It takes what `confusion_matrix` takes."""
    scores = _class_scores(source, data)
    if not scores.roc:
        raise DataError("ROC curves need rows of at least two classes")
    canvas, unit = Canvas("ROC curves"), linear([0, 1], pad=0.02)
    axes = Axes(canvas, unit, unit, width=380, height=380)
    axes.frame("false positive rate", "true positive rate")
    axes.curve([(0, 0), (1, 1)], MUTED, "2 4", 1)
    classes, note = _largest_classes(scores)
    legend: list[tuple[Key, str]] = []
    for at, label in enumerate(classes):
        if curve := scores.roc.get(label):
            style = colour_of(at), _DASHES[at // len(PALETTE) % len(_DASHES)]
            axes.curve(((round(x, 3), round(y, 3)) for x, y in zip(curve.fpr, curve.tpr)), *style)
            legend.append((stroke(*style), f"{value_text(label)} ({curve.auc:.3f})"))
    steps = [step / 400 for step in range(401)]
    axes.curve(
        [(0, 0), *((x, fsum(_height(c, x) for c in scores.roc.values()) / len(scores.roc)) for x in steps)],
        INK,
        "5 2",
        2.4,
    )
    legend.append((stroke(INK, "5 2", 2.4), f"macro average ({scores.auc.macro:.3f})"))
    finish(
        canvas,
        "ROC curves, with their areas",
        legend,
        ["From predicted labels, not probabilities." * scores.auc_from_labels, note],
    )
    return canvas.picture()


def _height(curve: RocCurve, x: float) -> float:
    at = bisect_right(curve.fpr, x) - 1
    if at == len(curve.fpr) - 1:
        return 1.0
    return curve.tpr[at] + (curve.tpr[at + 1] - curve.tpr[at]) * (x - curve.fpr[at]) / (
        curve.fpr[at + 1] - curve.fpr[at]
    )


def depth_curves(
    data: Dataset,
    learners: Learner | Iterable[Learner] | Mapping[str, Learner],
    depths: Iterable[int] = range(1, 9),
    *,
    folds: int = 5,
    seed: int = 0,
) -> Picture:
    """Draw the training and cross-validated score at each `max_depth`. A mapping names the learners."""
    if not isinstance(learners, Mapping):
        listed = list(learners) if isinstance(learners, Iterable) else [learners]
        learners = {learner_text(expect_learner(learner)): learner for learner in listed}
    levels = sorted(depths) if isinstance(depths, Iterable) else []
    if not levels or not learners:
        raise OptionError("give at least one learner, and the depths as a list or range")
    curves = []
    for learner in learners.values():
        limited = [_at_depth(learner, depth) for depth in levels]
        curves.append([headline_figure(evaluate(fit(data, each), data)) for each in limited])
        curves.append([headline_figure(cross_validate(data, each, folds=folds, seed=seed).overall) for each in limited])
    canvas = Canvas("Score by depth")
    axes = Axes(canvas, linear(levels, 8, whole=True), linear(figure for curve in curves for figure in curve))
    axes.frame("max_depth", "accuracy" if data.classes else "R²")
    for at, curve in enumerate(curves):
        axes.curve(zip(levels, curve), colour_of(at // 2), None if at % 2 else "5 3")
        axes.scatter(zip(levels, curve), at // 2, 3)
    styles = [(stroke(MUTED, "5 3"), "training"), (stroke(MUTED), f"{folds}-fold cross-validated")]
    finish(canvas, "Score by depth", [*((mark(at), value_text(name)) for at, name in enumerate(learners)), *styles])
    return canvas.picture()


def _at_depth(learner: Any, depth: int) -> Any:
    if isinstance(learner, Pruned):
        return evolve(learner, learner=_at_depth(learner.learner, depth))
    if not hasattr(expect_learner(learner), "max_depth"):
        raise OptionError(f"{type(learner).__name__} has no max_depth to vary")
    return evolve(learner, max_depth=depth)


def pruning_curve(source: Dataset | PruningTable, learner: Any = None) -> Picture:
    """Draw cross-validated error against leaves: for data and a learner, or for their `pruning_table`."""
    table = source if isinstance(source, PruningTable) else pruning_table(source, learner)
    most = table.rows[0].n_leaves
    marks = [size for power in range(8) for size in (10**power, 2 * 10**power, 5 * 10**power) if size <= most]
    reach = log10(max(most, 2))
    sizes = Scale(-0.04 * reach, 1.04 * reach, [(log10(size), str(size)) for size in marks])
    lows, highs = ([(log10(r.n_leaves), r.error + side * r.standard_error) for r in table.rows] for side in (-1, 1))
    canvas = Canvas("Pruning curve")
    axes = Axes(canvas, sizes, linear(error for _, error in lows + highs))
    axes.frame("leaves", "error rate" if table.tree.classes else "mean squared error")
    axes.curve(lows, PALETTE[4], "3 2", 1)
    axes.curve(highs, PALETTE[4], "3 2", 1)
    axes.curve([(log10(row.n_leaves), row.error) for row in table.rows], PALETTE[0])
    chosen = table.rows[table.chosen]
    axes.scatter([(log10(chosen.n_leaves), chosen.error)], 1, 5)
    legend = [(stroke(PALETTE[0]), "cross-validated"), (stroke(PALETTE[4], "3 2", 1), "one standard error")]
    finish(canvas, "Pruning curve", [*legend, (mark(1), f"chosen: {chosen.n_leaves} of {most} leaves")])
    return canvas.picture()


def predicted_vs_actual(source: Tree | CrossValidation, data: Dataset) -> Picture:
    """Draw a regression tree's predictions, or a cross-validation's, against the true values."""
    guesses = source.predictions if isinstance(source, CrossValidation) else tuple(predict(source, data))
    if (source.trees[0] if isinstance(source, CrossValidation) else source).classes:
        raise DataError("this plot is for regression; for classes, use confusion_matrix")
    if len(guesses) != len(expect_dataset(data)):
        raise DataError("give the data that was cross-validated")
    part, note = sampled(evolve(data, features=(), columns=(guesses,)), MOST_POINTS)
    canvas, scale = Canvas("Predicted against actual"), linear(part.targets + part.columns[0])
    axes = Axes(canvas, scale, scale, width=380, height=380)
    axes.frame(f"actual {value_text(data.target)}", "predicted")
    axes.curve([(scale.low, scale.low), (scale.high, scale.high)], MUTED, "4 4", 1)
    axes.scatter(zip(part.targets, part.columns[0]), 0)
    finish(canvas, "Predicted against actual", notes=[note])
    return canvas.picture()

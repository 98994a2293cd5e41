"""The values that scoring gives, and how they print."""

from attrs import field, frozen

from puretree.base.printable import Block, Grid, Printable
from puretree.base.scalars import Value
from puretree.base.wording import amount_text, value_text
from puretree.model.values import Counts, FrozenMap
from puretree.scoring.roc import RocCurve

MOST_CLASSES_IN_MATRIX = 30


@frozen
class Metric:
    """A figure for each class, its plain mean, and its mean weighted by the classes' true weights.

    `undefined` lists the classes for which it is 0/0. They count as 0, or for AUC are left out of the means.
    """

    per_class: FrozenMap[Value, float]
    macro: float
    weighted: float
    undefined: tuple[Value, ...] = ()


@frozen
class ClassScores(Printable):
    """How well labels were predicted. `confusion[true][predicted]` is a weight."""

    weight: float
    accuracy: float
    classes: tuple[Value, ...]
    confusion: FrozenMap[Value, Counts]
    precision: Metric
    recall: Metric
    f1: Metric
    auc: Metric
    auc_from_labels: bool
    roc: FrozenMap[Value, RocCurve] = field(repr=False)

    @property
    def headline(self) -> str:
        right = sum(self.confusion[label][label] for label in self.classes)
        return f"accuracy {self.accuracy:.4f} ({amount_text(right)} of {amount_text(self.weight)} right)"

    def blocks(self) -> list[Block]:
        metrics = self.precision, self.recall, self.f1, self.auc
        undefined = [set(metric.undefined) for metric in metrics]
        rows = [
            [
                value_text(label),
                *(f"{m.per_class[label]:.4f}{'*' * (label in gaps)}" for m, gaps in zip(metrics, undefined)),
                amount_text(sum(self.confusion[label].values())),
            ]
            for label in self.classes
        ]
        rows.append(["macro mean", *(f"{metric.macro:.4f}" for metric in metrics), ""])
        rows.append(["weighted mean", *(f"{metric.weighted:.4f}" for metric in metrics), amount_text(self.weight)])
        blocks: list[Block] = [self.headline, Grid(["class", "precision", "recall", "F1", "AUC", "support"], rows)]
        if any(undefined):
            blocks.append("* undefined (0/0), shown as 0. An undefined AUC is left out of the means.")
        if self.auc_from_labels:
            blocks.append("AUC comes from the predicted labels, as no probabilities were given.")
        if len(self.classes) > MOST_CLASSES_IN_MATRIX:
            return [*blocks, f"The confusion matrix of {len(self.classes)} classes is too wide to print."]
        matrix = [
            [value_text(true), *(amount_text(self.confusion[true][guess]) for guess in self.classes)]
            for true in self.classes
        ]
        return [*blocks, Grid(["true \\ predicted", *map(value_text, self.classes)], matrix)]


@frozen
class NumberScores(Printable):
    """How well numbers were predicted. For a constant truth, `r2` is 1 if they are exact and else 0."""

    weight: float
    r2: float
    rmse: float
    mae: float

    @property
    def headline(self) -> str:
        return f"R² {self.r2:.4f}, RMSE {amount_text(self.rmse, 6)}, MAE {amount_text(self.mae, 6)}"

    def blocks(self) -> list[Block]:
        return [self.headline]


Scores = ClassScores | NumberScores

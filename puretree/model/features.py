"""A tree's columns, and how they and its classes follow from, and must agree with, its nodes."""

from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import field, frozen

from puretree.model.errors import DataError, brief, listing
from puretree.model.nodes import Node, Split
from puretree.model.tests import IsMissing, Threshold, named_values
from puretree.model.values import TYPE_NAMES, Value, distinct

Kind = Literal["number", "category"]


def _values(values: Iterable[Value]) -> tuple[Value, ...]:
    return distinct(values, "a feature's values")


@frozen
class Feature:
    """A column: its name, its kind and, for a category, its values in order.

    >>> Feature("sky", "category", ("rain", "sun")).values
    ('rain', 'sun')
    """

    name: str
    kind: Kind
    values: tuple[Value, ...] = field(default=(), converter=_values)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise DataError(f"a feature's name must be text, not {brief(self.name)}")
        if self.kind not in ("number", "category"):
            raise DataError(f"the kind of {self.name!r} is 'number' or 'category', not {brief(self.kind)}")
        if self.kind == "number" and self.values:
            raise DataError(f"{self.name!r} is a number, so it cannot list values")

    @property
    def holds(self) -> str | None:
        """What its cells are: "text", "booleans" or "numbers"; None for a category that lists no value."""
        if self.kind == "number":
            return "numbers"
        return TYPE_NAMES[type(self.values[0])] if self.values else None


def infer_features(nodes: Iterable[Node]) -> tuple[Feature, ...]:
    """Return the features that the tests imply, in order of first use.

    One that only `IsMissing` tests is a category with no values, which accepts a cell of any type.
    """
    numbers: set[str] = set()
    categories: dict[str, dict[tuple[str, Value], None]] = {}
    for node in nodes:
        if isinstance(node, Split):
            values = categories.setdefault(node.test.feature, {})
            values.update(dict.fromkeys((TYPE_NAMES[type(v)], v) for v in named_values(node.test)))
            if isinstance(node.test, Threshold):
                numbers.add(node.test.feature)
    return tuple(
        Feature(name, "number")
        if name in numbers
        else Feature(name, "category", distinct([value for _, value in values], f"the values of {name!r}"))
        for name, values in categories.items()
    )


def infer_classes(nodes: Sequence[Node]) -> tuple[Value, ...]:
    """Return the sorted labels, or none if the tree predicts floats and has no counts, as in regression."""
    labels = [label for node in nodes for label in (node.prediction, *node.counts) if label is not None]
    if len({TYPE_NAMES[type(label)] for label in labels}) > 1:
        raise DataError(f"the predictions mix text, booleans and numbers: {listing(dict.fromkeys(labels))}")
    if float in map(type, labels) and not any(node.counts for node in nodes):
        return ()
    return tuple(sorted(set(labels)))


def check_nodes(nodes: Iterable[Node], features: Sequence[Feature], classes: Sequence[Value]) -> None:
    """Refuse a node that tests an unknown column or value, or names an unknown class."""
    numbers = {feature.name for feature in features if feature.kind == "number"}
    values = {feature.name: frozenset(feature.values) for feature in features}
    holds = {feature.name: feature.holds for feature in features}
    if len(values) < len(features):
        raise DataError(f"two features have one name: {listing(feature.name for feature in features)}")
    labels = frozenset(classes)
    label_name = TYPE_NAMES[type(classes[0])] if classes else "numbers"
    label_types = {type(None), *(kind for kind, name in TYPE_NAMES.items() if name == label_name)}
    for number, node in enumerate(nodes):
        prediction = node.prediction
        if type(prediction) not in label_types or (labels and prediction is not None and prediction not in labels):
            allowed = f"one of the classes {listing(classes)}" if classes else "a number, as regression needs"
            raise DataError(f"node {number} predicts {brief(prediction)}, which is not {allowed}")
        if not labels.issuperset(node.counts):
            raise DataError(f"node {number} counts {listing(node.counts)}; the classes are {listing(classes)}")
        if type(node) is not Split:
            continue
        test, name = node.test, node.test.feature
        if name not in values:
            raise DataError(f"node {number} tests {name!r}, but the features are {listing(values)}")
        if type(test) is IsMissing or (type(test) is Threshold and name in numbers):
            continue
        if type(test) is Threshold or name in numbers:
            kind = "number" if name in numbers else "category"
            raise DataError(f"node {number} has a {type(test).__name__} test, but {name!r} is a {kind}")
        named = named_values(test)
        ends = TYPE_NAMES[type(named[0])], TYPE_NAMES[type(named[-1])]
        if not values[name].issuperset(named) or ends != (holds[name], holds[name]):
            raise DataError(f"node {number} tests {listing(named)}; not all are values of the feature {name!r}")

"""Constructors that skip the checks, for learners, whose values were checked when the data came in.

A grown tree has up to two nodes for each row, and checking them again would take a fifth of its time.
"""

from collections.abc import Callable, Iterable, Sequence

from attrs import asdict

from puretree.base.scalars import Value
from puretree.model.features import Feature
from puretree.model.nodes import NO_COUNTS, Leaf, Node, Split, heaviest
from puretree.model.tests import Subset, Test, Threshold
from puretree.model.tree import Tree
from puretree.model.values import Counts

_new = object.__new__


def _setters(kind: type, names: str) -> list[Callable[[object, object], None]]:
    return [getattr(kind, name).__set__ for name in names.split()]


_LEAF = _setters(Leaf, "prediction weight impurity counts probabilities mean")
_ROUTES = _setters(Split, "test children unseen missing saw_missing")
_SPLIT = _setters(Split, "prediction weight impurity counts probabilities mean")
_THRESHOLD = _setters(Threshold, "feature value")
_SUBSET = _setters(Subset, "feature left right")


def leaf(
    prediction: Value,
    weight: float,
    impurity: float,
    counts: Counts = NO_COUNTS,
    mean: float | None = None,
    probabilities: Counts | None = None,
) -> Leaf:
    node = _new(Leaf)
    set_prediction, set_weight, set_impurity, set_counts, set_probabilities, set_mean = _LEAF
    set_prediction(node, prediction)
    set_weight(node, weight)
    set_impurity(node, impurity)
    set_counts(node, counts)
    set_probabilities(node, probabilities)
    set_mean(node, mean)
    return node


def split(
    like: Node, test: Test, missing: int | None, unseen: int | None, blends: bool, children: Sequence[Node]
) -> Split:
    """Return a split with the figures of `like`, and ways for missing and unseen values as in a `Candidate`."""
    node = _new(Split)
    set_test, set_children, set_unseen, set_missing, set_saw = _ROUTES
    set_label, set_weight, set_impurity, set_counts, set_probabilities, set_mean = _SPLIT
    if unseen is None:
        unseen = (
            int((children[1].weight or 0) > (children[0].weight or 0)) if len(children) == 2 else heaviest(children)
        )
    set_test(node, test)
    set_children(node, tuple(children))
    set_unseen(node, unseen)
    set_missing(node, None if blends else unseen if missing is None else missing)
    set_saw(node, missing is not None)
    set_label(node, like.prediction)
    set_weight(node, like.weight)
    set_impurity(node, like.impurity)
    set_counts(node, like.counts)
    set_probabilities(node, like.probabilities)
    set_mean(node, like.mean)
    return node


def threshold(feature: str, value: float) -> Threshold:
    test = _new(Threshold)
    _THRESHOLD[0](test, feature)
    _THRESHOLD[1](test, value or 0.0)  # Never -0.0.
    return test


def subset(feature: str, left: Iterable[Value], right: Iterable[Value]) -> Subset:
    test = _new(Subset)
    _SUBSET[0](test, feature)
    _SUBSET[1](test, frozenset(left))
    _SUBSET[2](test, frozenset(right))
    return test


def tree(like: Tree, root: Node, features: tuple[Feature, ...]) -> Tree:
    """Return a tree with the classes and other facts of `like`."""
    made = _new(Tree)
    vars(made).update(asdict(like, recurse=False), root=root, features=features)
    return made

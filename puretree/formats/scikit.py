"""`from_sklearn`: a fitted scikit-learn tree as a `Tree`, by duck typing."""

from collections.abc import Sequence
from functools import partial
from math import fsum, inf, isclose, nextafter
from struct import pack, unpack
from typing import Any

from puretree.base.errors import DataError, OptionError
from puretree.base.scalars import Value, tidy
from puretree.model.features import Feature
from puretree.model.nodes import Leaf, Node, Split
from puretree.model.tests import IsMissing, Threshold
from puretree.model.tree import Tree
from puretree.model.walks import Build, unfold


def from_sklearn(estimator: Any, *, names: Sequence[str] | None = None, target: str = "y") -> Tree:
    """Convert a fitted `DecisionTreeClassifier` or `DecisionTreeRegressor`. The two agree on every row.

    Features are named by `names`, or as the estimator saw them, or `x0`, `x1` and so on.
    """
    inner = getattr(estimator, "tree_", None)
    if isinstance(inner, Tree):
        return inner
    if inner is None or not hasattr(inner, "children_left"):
        raise DataError(f"expected a fitted scikit-learn decision tree, and this {type(estimator).__name__} is not one")
    if inner.n_outputs != 1:
        raise DataError(f"the estimator predicts {inner.n_outputs} targets, and a Tree has one")
    if names is None:
        names = getattr(estimator, "feature_names_in_", [f"x{at}" for at in range(inner.n_features)])
    if len(names) != inner.n_features:
        raise OptionError(f"names has {len(names)} entries, but the estimator has {inner.n_features} features")
    features = [Feature(str(name), "number") for name in names]
    classes = estimator.classes_.tolist() if hasattr(estimator, "classes_") else []
    arrays = "children_left children_right feature threshold value weighted_n_node_samples impurity"
    lefts, rights, columns, cuts, values, weights, impurities = (getattr(inner, a).tolist() for a in arrays.split())
    gaps_left = inner.missing_go_to_left.tolist() if hasattr(inner, "missing_go_to_left") else [0] * len(lefts)

    def step(number: int) -> Node | tuple[Build, list[int]]:
        figures = _statistics(values[number][0], weights[number], impurities[number], classes)
        if lefts[number] < 0:
            return Leaf(**figures)
        name, sides = features[columns[number]].name, [lefts[number], rights[number]]
        if cuts[number] == inf:
            return partial(Split, IsMissing(name), saw_missing=True, **figures), sides[::-1]
        test = Threshold(name, _widened(cuts[number]))
        return partial(Split, test, missing=int(not gaps_left[number]), **figures), sides

    return Tree(unfold(0, step), features, target, classes)


def _statistics(value: list[float], weight: float, impurity: float, classes: list[Value]) -> dict[str, Any]:
    figures = {"prediction": value[0], "weight": tidy(weight), "impurity": max(impurity, 0.0)}
    if not classes:
        return figures
    counts = [share / fsum(value) * weight for share in value]
    whole = [round(count) if isclose(count, round(count), rel_tol=1e-14) else count for count in counts]
    return figures | {"prediction": classes[value.index(max(value))], "counts": dict(zip(classes, whole))}


def _float32(value: float) -> float:
    rounded: float = unpack("f", pack("f", value))[0]
    return rounded


def _widened(cut: float) -> float:
    """Return the largest float whose rounding to 32 bits, which scikit-learn applies first, is at most `cut`."""
    near = _float32(cut)
    [bits] = unpack("i", pack("f", abs(near)))
    away = near == 0 or (near > cut) == (near < 0)
    neighbour = abs(unpack("f", pack("i", bits + (1 if away else -1)))[0])
    neighbour *= -1 if near < 0 or (near == 0 and cut < 0) else 1
    middle = near / 2 + neighbour / 2
    return middle if _float32(middle) <= cut else nextafter(middle, -inf)

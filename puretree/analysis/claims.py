"""Claims about all rows, each decided exactly."""

from collections.abc import Callable, Collection, Mapping
from math import inf
from typing import Any

from attrs import field, frozen

from puretree.analysis.domains import Interval, domain_text
from puretree.analysis.outcomes import dissent, expect_label, outcome_test, same
from puretree.analysis.regions import (
    everything,
    example_row,
    named_feature,
    nearest_row,
    parse_domain,
    shared_features,
    whole_row,
)
from puretree.analysis.walker import Cell, Walker, blends
from puretree.base.errors import DataError, OptionError, brief, listing
from puretree.base.options import amount, one_of, plain
from puretree.base.scalars import Value
from puretree.base.wording import row_text, value_text
from puretree.model.routing import Reach, prediction, probabilities
from puretree.model.tree import Tree
from puretree.predicting.plans import predict_one


@frozen
class Verdict:
    """True if the claim holds. If not, `counterexample` has one or two rows, and `outcomes` what they give."""

    claim: str
    counterexample: tuple[dict[str, Value], ...] | None = field(default=None, hash=False)
    outcomes: tuple[Value, ...] = ()

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        if self.counterexample is None:
            return f"holds: {self.claim}"
        outcomes = list(map(value_text, self.outcomes))
        if len(self.counterexample) == 1:
            outcomes = [" against ".join(outcomes)]
        lines = [f"  {row_text(row)} -> {outcome}" for row, outcome in zip(self.counterexample, outcomes)]
        return "\n".join([f"refuted: it is not true that {self.claim}", *lines])


def _scope(complete: bool) -> str:
    return ", for rows with nothing missing" if complete else ""


def equivalent(a: Tree, b: Tree, *, complete: bool = False) -> Verdict:
    """Decide whether two trees predict the same for every row.

    >>> from puretree import Leaf, Split, Threshold
    >>> one, other = (Tree(Split(Threshold("age", t), (Leaf("no"), Leaf("yes")))) for t in (17, 18))
    >>> equivalent(one, other).counterexample
    ({'age': 18},)
    """
    claim, walker = "the two trees predict the same" + _scope(complete), Walker()
    region = everything(shared_features(a, b), complete)
    if a.root == b.root and repr(a.classes) == repr(b.classes):  # Spares listing the blends.
        return Verdict(claim)
    for ours in walker.cells(a, region):
        for theirs in walker.cells(b, ours.region):
            outcomes = prediction(a, ours.reach), prediction(b, theirs.reach)
            if not same(*outcomes):
                return Verdict(claim, (example_row(theirs.region),), outcomes)
    return Verdict(claim)


def independent(tree: Tree, feature: str, *, complete: bool = False) -> Verdict:
    """Decide whether no change to one feature alone ever changes a prediction.

    >>> from puretree import Cart, example, fit
    >>> bool(independent(fit(example("iris"), Cart(max_depth=2)), "sepal_width"))
    True
    """
    features = shared_features(tree)
    name = named_feature(features, feature, "feature").name
    claim, walker = f"predictions do not depend on {value_text(name)}" + _scope(complete), Walker()
    region = everything(features, complete)
    for ours in walker.cells(tree, region) if name in tree.tested else ():
        if ours.region[name] == region[name]:
            continue
        for theirs in walker.cells(tree, {**ours.region, name: region[name]}):
            outcomes = prediction(tree, ours.reach), prediction(tree, theirs.reach)
            if outcomes[0] != outcomes[1]:
                return Verdict(claim, _pair(name, ours, theirs), outcomes)
    return Verdict(claim)


def _pair(name: str, ours: Cell, theirs: Cell) -> tuple[dict[str, Value], dict[str, Value]]:
    row = example_row(theirs.region)
    return row | {name: ours.region[name].example()}, row


def monotonic(
    tree: Tree, feature: str, increasing: bool = True, label: Value = None, *, complete: bool = False
) -> Verdict:
    """Decide whether the predicted number, or the probability of `label`, never falls (or rises) as a feature grows.

    The feature itself is compared only where it is known; the others may be missing.

    >>> from puretree import Cart, example, fit
    >>> tree = fit(example("iris"), Cart(max_depth=2))
    >>> bool(monotonic(tree, "petal_width", label="virginica"))
    True
    """
    features = shared_features(tree)
    if named_feature(features, feature, "feature").kind != "number":
        raise OptionError(f"{feature!r} is a category, which has no order to be monotonic in")
    one_of(True, False)("increasing", increasing)
    measure, sign = _measure(tree, label), 1 if increasing else -1
    subject = "the prediction" if label is None else f"the probability of {value_text(label)}"
    claim = f"{subject} never {'falls' if increasing else 'rises'} as {value_text(feature)} grows" + _scope(complete)
    nodes, children, _, _ = tree.outline
    lowest = [-inf] * len(nodes)  # Of each subtree. A blend can round below all of its leaves.
    for number in reversed(range(len(nodes)) if complete or not blends(tree) else ()):
        below = children[number]
        lowest[number] = (
            min([lowest[child] for child in below]) if below else sign * measure(Reach(((number, 1.0),), False))
        )
    walker = Walker()
    region = everything(features, complete) | {feature: Interval()}
    for ours in walker.cells(tree, region) if feature in tree.tested else ():
        edge, own = ours.region[feature][1], sign * measure(ours.reach)
        if edge == inf:
            continue
        above = {**ours.region, feature: Interval(edge, inf, False)}  # type: ignore[arg-type]
        for theirs in walker.cells(tree, above, lambda number, own=own: lowest[number] >= own):  # type: ignore[misc]
            if sign * measure(theirs.reach) < own:
                return Verdict(claim, _pair(feature, ours, theirs), (measure(ours.reach), measure(theirs.reach)))
    return Verdict(claim)


def _measure(tree: Tree, label: Value) -> Callable[[Reach], float]:
    if label is not None:
        label = expect_label(tree, label, "label")
        if not tree.classes:
            raise OptionError("a regression tree has no probabilities; leave out label=")
        return lambda reach: probabilities(tree, reach).get(label, 0.0)
    if tree.classes and isinstance(tree.classes[0], str):
        raise OptionError(f"name the class whose probability is meant with label= (--label): {listing(tree.classes)}")
    return lambda reach: prediction(tree, reach)


def always(tree: Tree, prediction: Any, where: Mapping[str, Any] | None = None, *, complete: bool = False) -> Verdict:
    """Decide whether every row in a region gets a prediction (or one of some classes, or a number in a range).

    `where` gives, for some features, a value, a `(low, high)` range with both ends included and None for no end,
    a collection of categories, or None for missing. The other features may be anything.

    >>> from puretree import example, fit
    >>> print(always(fit(example("iris")), "setosa", where={"petal_length": (None, 2)}))
    holds: the prediction is setosa where petal_length <= 2
    """
    features = shared_features(tree)
    allowed, wording = outcome_test(tree, prediction, "prediction")
    if where is not None and not isinstance(where, Mapping):
        raise OptionError(f"where must map features to values or ranges, not {brief(where)}")
    region, parts = everything(features, complete), []
    for name, given in (where or {}).items():
        region[name] = parse_domain(named_feature(features, name, "where"), region[name], given)
        if complete and region[name].missing:
            raise OptionError(f"where lets {name!r} be missing, which complete=True rules out")
        parts.append(domain_text(name, region[name]))
    claim = f"the prediction {wording}" + f" where {' and '.join(parts)}" * bool(parts) + _scope(complete)
    for cell in dissent(tree, region, allowed, Walker()):
        row = example_row(cell.region)
        return Verdict(claim, (row,), (predict_one(tree, row),))
    return Verdict(claim)


def robust(tree: Tree, row: Any, radius: float | Mapping[str, Any], *, complete: bool = False) -> Verdict:
    """Decide whether a row keeps its prediction when its numbers each move by up to `radius`.

    A mapping gives a radius for some numbers, and for some categories the values that they may turn into. All
    else, and a missing number, stays as it is.

    >>> from puretree import example, fit
    >>> tree = fit(example("iris"))
    >>> bool(robust(tree, [5.1, 3.5, 1.4, 0.2], 1.0)), bool(robust(tree, [5.1, 3.5, 1.4, 0.2], 1.1))
    (True, False)
    """
    cells, features = whole_row(tree, row), shared_features(tree)
    whole = everything(tree.tested, complete)
    region = {name: domain.only(cells[name]) for name, domain in whole.items()}
    if not isinstance(radius, Mapping):
        amount()("radius", radius)
    moves = radius if isinstance(radius, Mapping) else {n: radius for n, f in features.items() if f.kind == "number"}
    for name, move in moves.items():
        feature = named_feature(features, name, "radius")
        if feature.kind == "number":
            amount()(f"radius[{name!r}]", move)
            if name in whole and (cell := cells[name]) is not None:
                region[name] = _around(cell, plain(move))
        elif name in whole:
            others = [move] if isinstance(move, str) or not isinstance(move, Collection) else move
            known = whole[name].only(cells[name])  # The row's own value is no typing error, even if it is new.
            region[name] = parse_domain(feature, known, [cells[name], *others])
    if complete and (gaps := [name for name, domain in region.items() if domain.missing]):
        raise DataError(f"complete=True rules out missing values, but {listing(gaps)} may be missing in this row")
    own = predict_one(tree, cells)
    claim = f"the prediction stays {value_text(own)} within {brief(radius, 200)} of the row"
    for near in dissent(tree, region, lambda found: bool(found == own), Walker()):
        moved = nearest_row(near.region, cells)
        return Verdict(claim, (cells, moved), (own, predict_one(tree, moved)))
    return Verdict(claim)


def _around(value: float, radius: float) -> Interval:
    if abs(value) == inf or not radius:
        return Interval(value, value)
    if abs(value) >= 2**53:  # Only whole numbers are this large, and floats would round them.
        value, radius = int(value), int(radius)
    return Interval(value - radius, value + radius)

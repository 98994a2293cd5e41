"""Models whose predictions follow what errors cost. Their probabilities stay as they are."""

from collections.abc import Mapping
from functools import partial
from typing import TypeVar

from attrs import evolve

from puretree.base.errors import OptionError, listing
from puretree.base.options import amount, plain
from puretree.base.scalars import Value
from puretree.model.answers import TIE, amounts_of, checked_costs, merits, own_class, winner
from puretree.model.forest import Forest, expect_model
from puretree.model.tree import Tree
from puretree.model.walks import revised

MOST_COST_RATIO = 1_000_000  # Classes tie within `TIE` of the top cost, which must be far below the least cost.

AnyModel = TypeVar("AnyModel", Tree, Forest)


def with_costs(model: AnyModel, costs: Mapping[tuple[Value, Value], float]) -> AnyModel:
    """Predict the class with the least expected cost. `costs` maps (true, predicted) pairs; other errors cost 1.

    >>> from puretree import Leaf
    >>> tree = Tree(Leaf("good", counts={"good": 8, "bad": 2}))
    >>> with_costs(tree, {("bad", "good"): 5}).root.prediction
    'bad'
    """
    classes = expect_model(model).classes
    amounts = amounts_of(checked_costs(costs, classes), classes)
    if amounts and max(amounts) > MOST_COST_RATIO * min(amounts):
        raise OptionError(
            f"the errors cost from {min(amounts):g} to {max(amounts):g}, so the cheap ones would be lost in rounding; "
            f"let none cost over {MOST_COST_RATIO:,} times another (one that is not listed costs 1)"
        )
    return _following(model, costs, None)


def with_threshold(model: AnyModel, label: Value, at: float) -> AnyModel:
    """Of two classes, predict `label` wherever its probability is at least `at`.

    >>> from puretree import Leaf
    >>> tree = Tree(Leaf("good", counts={"good": 8, "bad": 2}))
    >>> [with_threshold(tree, "bad", at).root.prediction for at in (0.2, 0.21)]
    ['bad', 'good']
    """
    classes = expect_model(model).classes
    if len(classes) != 2:
        found = f"has {listing(classes)}; give costs instead" if classes else "predicts numbers"
        raise OptionError(f"a threshold is for two classes, and this model {found}")
    label = own_class(label, classes, "the threshold")
    amount(most=1)("the threshold", at)
    other = classes[1 - classes.index(label)]
    at = plain(at) and max(plain(at), 2 * TIE)  # Any less would tie with a probability of 0.
    # The two errors cost the same, in expectation, just where the probability is `at`.
    return _following(model, {(other, label): at, (label, other): 1 - at}, label)


def _following(model: AnyModel, costs: Mapping[tuple[Value, Value], float], favoured: Value) -> AnyModel:
    return model.with_trees(with_predictions(evolve(tree, costs=costs, favoured=favoured)) for tree in model.trees)


def with_predictions(tree: Tree) -> Tree:
    """Return the tree with each node predicting what its probabilities and the tree's costs call for."""
    return evolve(tree, root=revised(tree.outline, partial(_answer, tree)))


def _answer(tree: Tree, number: int) -> dict[str, Value]:
    node = tree.outline.nodes[number]
    if node.prediction is None:
        return {}
    shares = tree.answers.probabilities(number)
    label = winner(merits(shares, tree.classes, tree.costs), tree.tie_order)
    if label != node.prediction and not node.counts and not node.probabilities:
        return {"prediction": label, "probabilities": shares}  # Or it would be taken as certain of its new class.
    return {"prediction": label}

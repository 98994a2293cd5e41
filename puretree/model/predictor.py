"""The fast way to a prediction, for lists, tuples and dicts of Python's own values.

Any row that it is not sure of goes the general way, through `checked_row` and `reach`, which also words the errors.
"""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from puretree.model.features import Feature
from puretree.model.nodes import Split
from puretree.model.routing import prediction, reach
from puretree.model.rows import checked_row
from puretree.model.tests import Threshold, named_values
from puretree.model.values import Value
from puretree.model.walks import fold

if TYPE_CHECKING:
    from puretree.model.tree import Tree

_BLEND = object()


def predictor(tree: "Tree") -> Callable[[Any], Value]:
    """Return a function from a row to the tree's prediction."""
    width = -1 if tree.by_name else len(tree.features)
    by_position = by_name = None  # Each is built on first use.

    def predict(row: Any) -> Value:
        nonlocal by_position, by_name
        kind = type(row)
        if (kind is list or kind is tuple) and len(row) == width:
            if by_position is None:
                by_position = _plan(tree, dict(enumerate(tree.features)), whole_row=True)
            node, numbers, texts = by_position
        elif kind is dict:
            if by_name is None:
                by_name = _plan(tree, tree.tested, whole_row=False)
            node, numbers, texts = by_name
        else:
            return _general(tree, row)
        try:
            # A sum fails on text and None, and keeps a NaN or a foreign type; a join fails on all but text.
            total = sum(row if numbers is None else numbers(row))
            if texts is not None:
                "".join(texts(row))
        except (TypeError, KeyError, ArithmeticError, ValueError):
            return _with_gaps(tree, row, node, numbers, texts)
        if not ((type(total) is float and total == total) or type(total) is int):
            return _with_gaps(tree, row, node, numbers, texts)
        while type(node) is tuple:
            key, threshold, low, high, _ = node
            node = low.get(row[key], high) if threshold is None else low if row[key] <= threshold else high
        return node

    return predict


def _general(tree: "Tree", row: Any) -> Value:
    return prediction(tree, reach(tree, checked_row(tree, row)))


_NUMBER_TYPES = frozenset({float, int, bool, type(None)})
_TEXT_TYPES = frozenset({str, type(None)})


def _with_gaps(tree: "Tree", row: Any, node: Any, numbers: Any, texts: Any) -> Value:
    try:
        plain = _NUMBER_TYPES.issuperset(map(type, row if numbers is None else numbers(row))) and (
            texts is None or _TEXT_TYPES.issuperset(map(type, texts(row)))
        )
    except KeyError:
        plain = False
    while plain and type(node) is tuple:
        key, threshold, low, high, missing = node
        cell = row[key]
        if cell is None or cell != cell:
            node = missing
        elif threshold is None:
            node = low.get(cell, high)
        else:
            node = low if cell <= threshold else high
    return node if plain and node is not _BLEND else _general(tree, row)


def _plan(tree: "Tree", features: Mapping[Any, Feature], whole_row: bool) -> tuple[Any, Any, Any]:
    """Return the tree as nested tuples, and the getters of a row's numbers and of its texts.

    A split is (key, threshold, low, high, missing), or (key, None, child by value, other child, missing).
    """
    keys = {feature.name: key for key, feature in features.items()}

    def lower(split: Split, below: Sequence[Any]) -> tuple[Any, ...]:
        test = split.test
        missing = _BLEND if split.missing is None else below[split.missing]
        if isinstance(test, Threshold):
            return keys[test.feature], test.value, below[0], below[1], missing
        by_value = {value: below[split.route(value) or 0] for value in named_values(test)}
        return keys[test.feature], None, by_value, below[split.unseen if by_value else 1], missing

    texts = [key for key, feature in features.items() if feature.holds == "text"]
    numbers = [key for key, feature in features.items() if feature.holds != "text"]
    root: Any = fold(tree.root, lambda leaf: leaf.prediction, lower)
    return root, None if whole_row and not texts else _getter(numbers), _getter(texts) if texts else None


def _getter(keys: list[Any]) -> Callable[[Any], Sequence[Any]]:
    # With one key an itemgetter gives a bare cell, so the key is named twice.
    return itemgetter(*keys, *keys[: len(keys) == 1]) if keys else lambda _: ()

"""The fast way to a prediction, for lists, tuples and dicts of Python's own values.

Any row that it is not sure of goes the general way, through `checked_row` and `reach`, which also words the errors.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from math import nan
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

_BLEND = (None,)
_UNSUMMABLE = (TypeError, KeyError, ArithmeticError, ValueError)


class Predictor:
    """A tree's plans for sequences and for dicts, each made on first use."""

    def __init__(self, tree: "Tree") -> None:
        self._tree, self._width = tree, -1 if tree.by_name else len(tree.features)

    @cached_property
    def _by_position(self) -> tuple[Any, Any, Any]:
        return _plan(self._tree, dict(enumerate(self._tree.features)), whole_row=True)

    @cached_property
    def _by_name(self) -> tuple[Any, Any, Any]:
        return _plan(self._tree, self._tree.tested, whole_row=False)

    def one(self, row: Any) -> Value:
        kind = type(row)
        if (kind is list or kind is tuple) and len(row) == self._width:
            node, numbers, texts = self._by_position
        elif kind is dict:
            node, numbers, texts = self._by_name
        else:
            return _general(self._tree, row)
        try:
            # A sum fails on text and None, and keeps a NaN or a foreign type; a join fails on all but text.
            total = sum(row if numbers is None else numbers(row))
            if texts is not None:
                "".join(texts(row))
        except _UNSUMMABLE:
            total = nan
        if not ((type(total) is float and total == total) or type(total) is int):
            return _with_gaps(self._tree, row, node, numbers, texts)
        key, cut, low, high, _ = node
        while key is not None:
            key, cut, low, high, _ = low.get(row[key], high) if cut is None else low if row[key] <= cut else high
        return low

    def many(self, rows: Any) -> list[Value] | None:
        """Predict for a list of sequences of numbers, checked all at once, or give None for any other rows."""
        if (
            type(rows) is not list
            or not {list, tuple}.issuperset(map(type, rows))
            or set(map(len, rows)) != {self._width}
        ):
            return None
        root, numbers, _ = self._by_position
        try:
            total = sum(map(sum, rows)) if numbers is None else nan
        except _UNSUMMABLE:
            return None
        if type(total) not in (int, float) or total != total:
            return None
        answers = []
        for row in rows:
            key, cut, low, high, _ = root
            while key is not None:
                key, cut, low, high, _ = low.get(row[key], high) if cut is None else low if row[key] <= cut else high
            answers.append(low)
        return answers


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
    while plain and node[0] is not None:
        key, threshold, low, high, missing = node
        cell = row[key]
        if cell is None or cell != cell:
            node = missing
        elif threshold is None:
            node = low.get(cell, high)
        else:
            node = low if cell <= threshold else high
    return node[2] if plain and node is not _BLEND else _general(tree, row)


def _plan(tree: "Tree", features: Mapping[Any, Feature], whole_row: bool) -> tuple[Any, Any, Any]:
    """Return the tree as nested tuples, and the getters of a row's numbers and of its texts.

    A split is (key, threshold, low, high, missing), or (key, None, child by value, other child, missing). A leaf has
    None for its key, and its prediction for `low`.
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
    root: Any = fold(tree.root, lambda leaf: (None, None, leaf.prediction, None, None), lower)
    return root, None if whole_row and not texts else _getter(numbers), _getter(texts) if texts else None


def _getter(keys: list[Any]) -> Callable[[Any], Sequence[Any]]:
    # With one key an itemgetter gives a bare cell, so the key is named twice.
    return itemgetter(*keys, *keys[: len(keys) == 1]) if keys else lambda _: ()

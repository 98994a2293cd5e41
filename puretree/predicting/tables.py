"""Apply a tree or a forest to a whole table."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from operator import itemgetter
from typing import TypeVar

from puretree.base.errors import DataError
from puretree.base.scalars import Value
from puretree.model.forest import Model, expect_model
from puretree.model.routing import probabilities
from puretree.model.tree import Tree, expect_tree
from puretree.predicting.inputs import table_rows
from puretree.predicting.plans import predictor
from puretree.predicting.rows import Row

MOST_REMEMBERED = 10_000  # The rows of a forest seldom end alike, and all of them would fill the memory.

Answer = TypeVar("Answer")


def predict(tree: Model, rows: object) -> list[Value]:
    """Predict for each row of a `Dataset`, a frame, an array, or an iterable of mappings or sequences.

    >>> from puretree import Leaf, Split, Threshold
    >>> tree = Tree(Split(Threshold("age", 30), (Leaf("no"), Leaf("yes"))))
    >>> predict(tree, [{"age": 30}, {"age": 31}])
    ['no', 'yes']
    """
    fast, listed = predictor(tree), table_rows(tree, rows)
    return fast.many(listed) or each_row(fast.one, listed)


def predict_proba(tree: Model, rows: object) -> list[dict[Value, float]]:
    """Give each row's probability for every class, in the order of `tree.classes`.

    >>> from puretree import Leaf
    >>> predict_proba(Tree(Leaf("go", counts={"go": 3, "stay": 1})), [{}])
    [{'go': 0.75, 'stay': 0.25}]
    """
    zeros = dict.fromkeys(expect_model(tree).classes, 0.0)
    return [zeros | shares for shares in sparse_probabilities(tree, rows)]


def sparse_probabilities(model: Model, rows: object) -> list[dict[Value, float]]:
    """Give each row's probabilities, without the classes that have none. Rows that end alike may share one dict."""
    if not model.classes:
        raise DataError("a regression model has no probabilities; use predict")
    at_leaves, reaches = lru_cache(MOST_REMEMBERED)(partial(probabilities, model)), predictor(model).reaches
    return each_row(lambda row: at_leaves(*reaches(row)), table_rows(model, rows))


def apply(tree: Tree, rows: object) -> list[int]:
    """Give the number of each row's leaf; for a blended row, that of the first leaf with the largest share.

    >>> from puretree import Leaf, Split, Threshold
    >>> apply(Tree(Split(Threshold("age", 30), (Leaf("no"), Leaf("yes")))), [{"age": 30}, {"age": 31}])
    [1, 2]
    """
    reaches = predictor(expect_tree(tree)).reaches
    return each_row(lambda row: max(reaches(row)[0].leaves, key=itemgetter(1))[0], table_rows(tree, rows))


def each_row(answer: Callable[[Row], Answer], rows: Iterable[Row]) -> list[Answer]:
    """Answer for each row, and name the row in any error."""
    answers: list[Answer] = []
    try:
        answers.extend(map(answer, rows))
    except DataError as error:
        raise DataError(f"row {len(answers)}: {error}") from None
    return answers

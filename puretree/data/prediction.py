"""Apply a tree to a whole table."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from puretree.data.frames import as_list, frame_labels, is_frame
from puretree.data.table import Dataset
from puretree.model.errors import DataError, listing
from puretree.model.routing import probabilities, reach
from puretree.model.rows import checked_row
from puretree.model.tree import Tree, expect_tree
from puretree.model.values import Value

Answer = TypeVar("Answer")


def predict(tree: Tree, rows: Any) -> list[Value]:
    """Predict for each row of a `Dataset`, a frame, an array, or an iterable of mappings or sequences.

    >>> from puretree import Leaf, Split, Threshold
    >>> tree = Tree(Split(Threshold("age", 30), (Leaf("no"), Leaf("yes"))))
    >>> predict(tree, [{"age": 30}, {"age": 31}])
    ['no', 'yes']
    """
    predictor, rows = expect_tree(tree)._predictor, _rows(tree, rows)
    return predictor.many(rows) or _each(predictor.one, rows)


def predict_proba(tree: Tree, rows: Any) -> list[dict[Value, float]]:
    """Give each row's probability for every class, in the order of `tree.classes`.

    >>> from puretree import Leaf
    >>> predict_proba(Tree(Leaf("go", counts={"go": 3, "stay": 1})), [{}])
    [{'go': 0.75, 'stay': 0.25}]
    """
    zeros = dict.fromkeys(expect_tree(tree).classes, 0.0)
    return [zeros | shares for shares in sparse_probabilities(tree, rows)]


def sparse_probabilities(tree: Tree, rows: Any) -> list[dict[Value, float]]:
    """Give each row's probabilities, without the classes that have none. Rows that end alike share one dict."""
    if not tree.classes:
        raise DataError("a regression tree has no probabilities; use predict")
    at_leaves = cache(lambda leaves: probabilities(tree, leaves))
    return _each(lambda row: at_leaves(tuple(reach(tree, checked_row(tree, row)).leaves)), _rows(tree, rows))


def _each(answer: Callable[[Any], Answer], rows: Iterable[Any]) -> list[Answer]:
    answers: list[Answer] = []
    try:
        answers.extend(map(answer, rows))
    except DataError as error:
        raise DataError(f"row {len(answers)}: {error}") from None
    return answers


def _rows(tree: Tree, source: Any) -> Iterable[Any]:
    """Return the rows; the columns of a `Dataset` or frame are matched by name."""
    columns: dict[str, Sequence[Any]]
    if isinstance(source, Dataset):
        columns = {feature.name: cells for feature, cells in zip(source.features, source.columns)}
        present = list(columns)
    elif is_frame(source):
        labels = frame_labels(source)
        columns = {name: as_list(source[labels[name]], name) for name in tree.tested if name in labels}
        present = list(labels)
    elif hasattr(source, "keys"):
        raise DataError("expected rows, not one mapping; use predict_one, or put the row in a list")
    else:
        return source if type(source) is list else as_list(source, "rows")
    for name in tree.tested:
        if name not in columns:
            raise DataError(f"there is no column {name!r}, which the tree tests (found {listing(present)})")
    if tree.by_name or not tree.features:
        return ({name: columns[name][at] for name in tree.tested} for at in range(len(source)))
    # A column that no split tests may be absent or of another type, so a harmless constant stands in.
    blanks = {"text": ("",) * len(source), None: (0,) * len(source)}
    return zip(
        *(
            columns[feature.name] if feature.name in tree.tested else blanks.get(feature.holds, blanks[None])
            for feature in tree.features
        )
    )

"""Send many rows of a `Dataset` down a tree together, for learners that need the rows at every node."""

from collections.abc import Iterator

from puretree.data.table import Dataset
from puretree.model.nodes import Split
from puretree.model.tests import Threshold
from puretree.model.tree import Tree


def descend(tree: Tree, data: Dataset, rows: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield the number of each node that some of these rows reach, with those rows. The tree must not blend.

    >>> from puretree import Leaf, dataset
    >>> tree = Tree(Split(Threshold("x0", 1), (Leaf("a"), Leaf("b"))))
    >>> sorted(descend(tree, dataset([[1], [2], [3]], "abb"), [0, 1, 2]))
    [(0, [0, 1, 2]), (1, [0]), (2, [1, 2])]
    """
    nodes, children, _, _ = tree.outline
    columns = {feature.name: cells for feature, cells in zip(data.features, data.columns)}
    pending = [(0, rows)] if rows else []
    while pending:
        number, rows = pending.pop()
        yield number, rows
        if not isinstance(node := nodes[number], Split):
            continue
        cells, parts = columns[node.test.feature], [list[int]() for _ in node.children]
        if isinstance(node.test, Threshold):  # The usual case, at a third of the cost of `route`.
            cut, missing = node.test.value, node.missing or 0
            for row in rows:
                parts[missing if (cell := cells[row]) is None else cell > cut].append(row)
        else:
            for row in rows:
                parts[node.route(cells[row]) or 0].append(row)
        pending += [(child, part) for child, part in zip(children[number], parts) if part]

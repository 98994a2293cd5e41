"""Which features a tree's purity comes from."""

from collections.abc import Sequence
from math import fsum

from puretree.model.errors import DataError
from puretree.model.nodes import Node, Split
from puretree.model.tree import Tree, expect_tree

ROUNDING = 1e-12


def importances(tree: Tree) -> dict[str, float]:
    """Return each feature's share of the tree's decrease in impurity; all are 0 if there is none.

    >>> from puretree import Cart, example, fit
    >>> importances(fit(example("iris"), Cart(max_depth=1)))["petal_length"]
    1.0
    """
    decreases: dict[str, list[float]] = {feature.name: [] for feature in expect_tree(tree).features}
    for node in tree.outline.nodes:
        if isinstance(node, Split):
            decreases[node.test.feature].append(decrease(node, node.children))
    totals = {name: fsum(parts) for name, parts in decreases.items()}
    whole = fsum(totals.values())
    return {name: total / whole if whole else 0.0 for name, total in totals.items()}


def cost(node: Node) -> float:
    """Return a node's weight times its impurity."""
    if node.weight is None or node.impurity is None:
        raise DataError("this needs each node's weight and impurity, which a hand-written or simplified tree may lack")
    return node.weight * node.impurity


def decrease(node: Node, children: Sequence[Node]) -> float:
    """Return by how much the children's cost is below the node's: 0 if only by rounding, and never less."""
    before = cost(node)
    saved = before - fsum(map(cost, children))
    return saved if saved > ROUNDING * before else 0.0

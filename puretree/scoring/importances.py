"""Which features a tree's purity comes from."""

from math import fsum

from puretree.model.evidence import decrease
from puretree.model.nodes import Split
from puretree.model.tree import Tree, expect_tree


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

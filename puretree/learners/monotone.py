"""Make a tree's answers monotone in some of its features.

Each node has a range, and its answer is clipped into it. A cut on a monotone feature parts its own range at a level
between its children, so all that is below one child stays on one side of all that is below the other. Two rows that
differ only in that feature part at such a cut, which proves the claim. It still holds after any pruning.
"""

from collections.abc import Mapping
from math import inf

from attrs import evolve

from puretree.base.scalars import Value
from puretree.model.nodes import Split
from puretree.model.tests import IsMissing
from puretree.model.tree import Tree
from puretree.model.walks import revised


def made_monotone(tree: Tree, monotonic: Mapping[str, int] | None) -> Tree:
    """Clip the predicted numbers, or the probabilities of the last of two classes. The evidence stays."""
    if not monotonic or len(tree.classes) == 1:
        return tree
    nodes, children, _, _ = tree.outline
    levels = [_level(tree, number) for number in range(len(nodes))]
    ranges = [(-inf, inf)] * len(nodes)

    def clipped(number: int) -> float:
        low, high = ranges[number]
        return min(max(levels[number], low), high)

    for number, node in enumerate(nodes):
        for child in children[number]:
            ranges[child] = ranges[number]
        if isinstance(node, Split) and monotonic.get(node.test.feature) and not isinstance(node.test, IsMissing):
            lower, upper = children[number][:: monotonic[node.test.feature]]
            (low, high), middle = ranges[number], (clipped(lower) + clipped(upper)) / 2
            ranges[lower], ranges[upper] = (low, middle), (middle, high)

    def changes(number: int) -> dict[str, Value]:
        level, node = clipped(number), nodes[number]
        if level == levels[number]:
            return {}
        if not tree.classes:
            return {"prediction": level, "mean": node.prediction if node.mean is None else node.mean}
        first, last = tree.classes
        return {"prediction": last if level > 0.5 else first, "probabilities": {first: 1 - level, last: level}}

    return evolve(tree, root=revised(tree.outline, changes))


def _level(tree: Tree, number: int) -> float:
    if tree.classes:
        return tree.answers.probabilities(number).get(tree.classes[-1], 0.0)
    return float(tree.outline.nodes[number].prediction)

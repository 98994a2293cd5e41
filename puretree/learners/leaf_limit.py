"""Cut a tree back to a number of leaves. The pruning path will not do, since it skips sizes."""

from collections.abc import Callable
from typing import NamedTuple

from puretree.learners.pruning import cut_nodes
from puretree.model.nodes import Node
from puretree.model.tree import Tree


class _Subtree(NamedTuple):
    cost: float
    leaves: tuple[int, ...]


def best_subtree(tree: Tree, most_leaves: int | None, cost: Callable[[Node], float]) -> Tree:
    """Return the subtree whose leaves cost least. From the leaves up, each node keeps its best of every size."""
    if most_leaves is None or tree.n_leaves <= most_leaves:
        return tree
    nodes, children, _, _ = tree.outline
    by_size: dict[int, dict[int, _Subtree]] = {}
    for number in reversed(range(len(nodes))):
        first, *others = [by_size.pop(child) for child in children[number]] or [{}]
        for other in others:
            first = _joined(first, other, most_leaves)
        by_size[number] = {**first, 1: _Subtree(cost(nodes[number]), (number,))}
    best = min(by_size[0].values(), key=lambda subtree: (subtree.cost, len(subtree.leaves)))
    return cut_nodes(tree, set(best.leaves))


def _joined(lefts: dict[int, _Subtree], rights: dict[int, _Subtree], most_leaves: int) -> dict[int, _Subtree]:
    found: dict[int, _Subtree] = {}
    for left in lefts.values():
        for right in rights.values():
            size, cost = len(left.leaves) + len(right.leaves), left.cost + right.cost
            if size <= most_leaves and (size not in found or cost < found[size].cost):
                found[size] = _Subtree(cost, left.leaves + right.leaves)
    return found

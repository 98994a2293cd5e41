"""Send a checked row down a tree, by `Split.route`, and read off the answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from puretree.base.scalars import Value
from puretree.model.answers import Answers, Shares, winner
from puretree.model.forest import Model
from puretree.model.nodes import Split
from puretree.model.tree import Tree


class Reach(NamedTuple):
    """The leaves that a row reaches, as (node number, share) in preorder, and whether any split blended."""

    leaves: tuple[tuple[int, float], ...]
    blended: bool


def reach(tree: Tree, cells: Mapping[str, Value]) -> Reach:
    """Follow a checked row to its leaf, or to several if a split blends."""
    nodes, children, _, _ = tree.outline
    leaves = []
    blended = False
    pending = [(0, 1.0)]
    while pending:
        number, share = pending.pop()
        while isinstance(node := nodes[number], Split):
            branch = node.route(cells[node.test.feature])
            if branch is None:
                blended = True
                parts = zip(children[number], node.blend_shares())
                pending += reversed([(child, share * part) for child, part in parts if part])
                break
            number = children[number][branch]
        else:
            leaves.append((number, share))
    return Reach(tuple(leaves), blended)


def passed_nodes(tree: Tree, reached: Reach) -> set[int]:
    """Return the numbers of the reached leaves and of all nodes above them."""
    passed = {-1}
    for number, _ in reached.leaves:
        while number not in passed:
            passed.add(number)
            number = tree.outline.parents[number]
    return passed - {-1}


def probabilities(model: Model, *reaches: Reach) -> dict[Value, float]:
    """Return the probabilities of a row, given its reach in each tree, without the classes that have none."""
    return _average(model, reaches, Answers.probabilities)


def prediction(model: Model, *reaches: Reach) -> Value:
    """Return the prediction of a row's one leaf or, of several, the class that their ballots favour or their mean."""
    trees = model.trees
    if len(trees) == 1 and not reaches[0].blended:
        return trees[0].outline.nodes[reaches[0].leaves[0][0]].prediction
    if model.classes:
        return winner(_average(model, reaches, Answers.ballot), model.tie_order)
    total = 0.0
    for tree, reached in zip(trees, reaches):
        for number, share in reached.leaves:
            total += share * tree.outline.nodes[number].prediction
    return total / len(trees)


def _average(model: Model, reaches: Sequence[Reach], read: Callable[[Answers, int], Shares]) -> dict[Value, float]:
    """The sums are plain, tree by tree and in preorder, so that exported code can repeat them bit for bit."""
    totals: dict[Value, float] = {}
    for tree, reached in zip(model.trees, reaches):
        for number, share in reached.leaves:
            for label, part in read(tree.answers, number).items():
                totals[label] = totals.get(label, 0.0) + share * part
    return {label: total / len(reaches) for label, total in totals.items()}

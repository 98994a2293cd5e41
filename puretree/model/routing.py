"""Send a checked row down a tree, by `Split.route`, and read off the answer."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import TYPE_CHECKING, NamedTuple

from puretree.model.nodes import Split
from puretree.model.values import Value

if TYPE_CHECKING:
    from puretree.model.tree import Tree

BLEND_TIE = 1e-9  # Blended probabilities this close are equal but for rounding.


class Reach(NamedTuple):
    """The leaves that a row reaches, as (node number, share) in preorder, and whether any split blended."""

    leaves: list[tuple[int, float]]
    blended: bool


def blend_shares(split: Split) -> list[float]:
    """Return each child's share of a blended row: by weight, or equal if the children have none."""
    weights = [child.weight or 0 for child in split.children]
    total = fsum(weights)
    return [weight / total if total else 1 / len(weights) for weight in weights]


def reach(tree: "Tree", cells: Mapping[str, Value]) -> Reach:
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
                parts = zip(children[number], blend_shares(node))
                pending += reversed([(child, share * part) for child, part in parts if part])
                break
            number = children[number][branch]
        else:
            leaves.append((number, share))
    return Reach(leaves, blended)


def passed_nodes(tree: "Tree", reached: Reach) -> set[int]:
    """Return the numbers of the reached leaves and of all nodes above them."""
    passed = {-1}
    for number, _ in reached.leaves:
        while number not in passed:
            passed.add(number)
            number = tree.outline.parents[number]
    return passed - {-1}


def distribution(tree: "Tree", number: int) -> dict[Value, float]:
    """Return the probabilities at a leaf, without the classes that have none.

    An empty leaf answers as its parent does, and a leaf without counts is certain.
    """
    nodes, _, parents, _ = tree.outline
    source = number
    while source and nodes[source].weight == 0 and not nodes[source].counts:
        source = parents[source]
    counts = nodes[source].counts
    if not counts:
        return {nodes[number].prediction: 1.0}
    total = fsum(counts.values())
    return {label: weight / total for label, weight in counts.items()}


def probabilities(tree: "Tree", leaves: Sequence[tuple[int, float]]) -> dict[Value, float]:
    """Return the probabilities over the reached leaves, without the classes that have none.

    The sums are plain and in preorder, so that exported code can repeat them bit for bit.
    """
    totals: dict[Value, float] = {}
    for number, share in leaves:
        for label, probability in distribution(tree, number).items():
            totals[label] = totals.get(label, 0.0) + share * probability
    return totals


def prediction(tree: "Tree", reached: Reach) -> Value:
    """Return the leaf's own prediction or, after blending, the first most probable class or the mean."""
    nodes = tree.outline.nodes
    if not reached.blended:
        return nodes[reached.leaves[0][0]].prediction
    if tree.classes:
        totals = probabilities(tree, reached.leaves)
        floor = max(totals.values()) - BLEND_TIE
        return next(label for label in tree.classes if totals.get(label, 0.0) >= floor)
    mean = 0.0
    for number, share in reached.leaves:
        mean += share * nodes[number].prediction
    return mean

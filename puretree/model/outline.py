"""A tree's nodes by number."""

from typing import NamedTuple

from puretree.model.nodes import Node, Split


class Outline(NamedTuple):
    """For each node number: the node, its children's numbers, its parent's (-1 at the root) and its depth.

    One node object may stand in several places of a tree, so only the number tells places apart.
    """

    nodes: tuple[Node, ...]
    children: tuple[tuple[int, ...], ...]
    parents: tuple[int, ...]
    depths: tuple[int, ...]


def outline(root: Node) -> Outline:
    """Number the nodes in preorder, from 0."""
    nodes: list[Node] = []
    children: list[list[int]] = []
    parents: list[int] = []
    depths: list[int] = []
    pending = [(root, -1, 0)]
    while pending:
        node, parent, depth = pending.pop()
        number = len(nodes)
        nodes.append(node)
        children.append([])
        parents.append(parent)
        depths.append(depth)
        if number:
            children[parent].append(number)
        if isinstance(node, Split):
            pending += [(child, number, depth + 1) for child in reversed(node.children)]
    return Outline(tuple(nodes), tuple(map(tuple, children)), tuple(parents), tuple(depths))

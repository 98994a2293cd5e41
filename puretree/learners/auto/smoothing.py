"""A node leans on its parent: its answer is `(its sum + m × its parent's answer) / (its rows + m)`.

A handful of rows then cannot claim a probability of 0 or 1, or a wild mean. An answer is handled as a list of *parts*:
a probability for each class, or the one number.
"""

from attrs import evolve

from puretree.base.scalars import Value
from puretree.model.answers import winner
from puretree.model.tree import Tree
from puretree.model.walks import revised

Parts = list[list[float]]
"""For each class, or for the one number, a figure for each node."""


def own_parts(tree: Tree) -> Parts:
    """Return what each node's own rows say. The nodes must have weight."""
    nodes = tree.outline.nodes
    if not tree.classes:
        return [[node.prediction for node in nodes]]
    return [[node.counts[label] / (node.weight or 1) for node in nodes] for label in tree.classes]


def leaning(tree: Tree, own: Parts, prior_weight: float) -> Parts:
    """Return the smoothed parts, where a parent's answer counts as much as `prior_weight` of a node's own rows."""
    nodes, _, parents, _ = tree.outline
    trusts = [(weight := node.weight or 0) / (weight + prior_weight or 1) for node in nodes]
    found = []
    for part in own:
        answers = part[:1]
        for figure, parent, trust in zip(part[1:], parents[1:], trusts[1:]):
            answers.append(answers[parent] + trust * (figure - answers[parent]))
        found.append(answers)
    return found


def with_answers(tree: Tree, parts: Parts) -> Tree:
    """Return the tree with these answers. Its evidence stays."""

    def answer(number: int) -> dict[str, Value]:
        if not tree.classes:
            return {"prediction": parts[0][number], "mean": tree.outline.nodes[number].prediction}
        shares = {label: min(max(part[number], 0.0), 1.0) for label, part in zip(tree.classes, parts)}
        return {"prediction": winner(shares, tree.classes), "probabilities": shares}

    return evolve(tree, root=revised(tree.outline, answer))


def smoothed(tree: Tree, prior_weight: float) -> Tree:
    """Return a tree whose nodes lean on their parents.

    >>> from puretree import dataset, fit
    >>> smoothed(fit(dataset([[1], [2]], "ab")), 1).root.children[0].probabilities
    {'a': 0.75, 'b': 0.25}
    """
    return with_answers(tree, leaning(tree, own_parts(tree), prior_weight))

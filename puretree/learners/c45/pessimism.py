"""C4.5's two ways to cut a tree back: collapse, and pessimistic pruning with subtree raising."""

from collections.abc import Generator, Sequence
from functools import cache
from math import fsum, sqrt
from statistics import NormalDist

from puretree.base.scalars import Value
from puretree.learners.c45.portions import EPSILON, Part, Portion, send_down
from puretree.learners.pruning import cut_nodes
from puretree.model import unchecked
from puretree.model.nodes import Node, Split
from puretree.model.tree import Tree

COLLAPSE_SLACK = 1e-3
PRUNE_SLACK = 0.1 + EPSILON  # The simpler tree wins unless it is this many estimated errors worse.


def collapse(tree: Tree) -> Tree:
    """Make a leaf of each subtree that does not lower the training errors."""
    nodes, children, _, _ = tree.outline
    own = [(node.weight or 0) - node.counts[node.prediction] for node in nodes]
    below = own.copy()
    for number in reversed(range(len(nodes))):
        if children[number]:
            below[number] = fsum(below[child] for child in children[number])
    return cut_nodes(tree, {number for number in range(len(nodes)) if below[number] >= own[number] - COLLAPSE_SLACK})


def added_errors(weight: float, errors: float, confidence: float) -> float:
    """Return how many errors to add to those seen, to reach the upper end of their confidence interval.

    >>> round(added_errors(6, 0, 0.25), 6), round(added_errors(14, 5, 0.25), 6)
    (1.237797, 1.76112)
    """
    if errors < 1:  # The normal approximation is poor here, so go between the exact case of none and that of one.
        none: float = weight * (1 - confidence ** (1 / weight))
        return none + errors * (added_errors(weight, 1, confidence) - none)
    if errors + 0.5 >= weight:
        return max(weight - errors, 0)
    rate, z = (errors + 0.5) / weight, _quantile(confidence)
    spread = z * sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight) - errors


@cache
def _quantile(confidence: float) -> float:
    return -NormalDist().inv_cdf(confidence)


Job = tuple[Node, Part, Value]
Pruned = tuple[Node, float]


def prune_pessimistically(root: Node, everything: Portion, confidence: float) -> Node:
    """From the leaves up, keep whichever is estimated to err least: a leaf, the heaviest child, or the subtree."""
    problem = everything.problem
    columns = {feature.name: cells for feature, cells in zip(problem.table.features, problem.table.columns)}

    def estimate(weights: Sequence[float]) -> float:
        total = fsum(weights)
        errors = total - max(weights, default=0)
        return errors + added_errors(total, errors, confidence) if total >= EPSILON else 0.0

    def estimate_through(start: Node, rows: Part) -> float:
        estimates, pending = [], [(start, rows)]
        while pending:
            node, part = pending.pop()
            if isinstance(node, Split) and part:
                pending += zip(node.children, send_down(columns[node.test.feature], part, node.test)[0])
            elif part:
                estimates.append(estimate(list(problem.class_weights(part).values())))
        return fsum(estimates)

    def visit(node: Node, part: Part, fallback: Value) -> Generator[Job, Pruned, Pruned]:
        """Yielding a job stands for a recursive call, which a deep tree would not allow."""
        leaf = Portion(problem, part, fallback).leaf
        as_leaf = estimate(list(leaf.counts.values()))
        if not isinstance(node, Split):
            return leaf, as_leaf
        parts, saw_missing = send_down(columns[node.test.feature], part, node.test)
        pruned = []
        for child, rows in zip(node.children, parts):
            pruned.append((yield child, rows, leaf.prediction))
        children = [child for child, _ in pruned]
        heaviest, most = children[0], 0.0
        for child in children:  # Here alone, the last wins a tie.
            if most - (child.weight or 0) < EPSILON:
                heaviest, most = child, child.weight or 0
        as_tree, as_raised = fsum(errors for _, errors in pruned), estimate_through(heaviest, part)
        if as_leaf - min(as_tree, as_raised) < PRUNE_SLACK:
            return leaf, as_leaf
        if as_raised - as_tree < PRUNE_SLACK:
            return (yield heaviest, part, fallback)
        return unchecked.split(leaf, node.test, 0 if saw_missing else None, None, True, children), as_tree

    calls = [visit(root, everything.part, None)]
    result = None
    while True:
        try:
            calls.append(visit(*calls[-1].send(result)))  # type: ignore[arg-type]
            result = None
        except StopIteration as finished:
            calls.pop()
            answer: Pruned = finished.value
            if not calls:
                return answer[0]
            result = answer

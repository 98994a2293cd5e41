"""`simplify`: a smaller tree with the same predictions."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import partial
from math import fsum, isclose
from typing import Any

from attrs import evolve

from puretree.analysis.regions import Region, everything, shared_features
from puretree.analysis.walker import child_regions, leads_clearly
from puretree.base.scalars import tidy
from puretree.model.nodes import Leaf, Node, Split
from puretree.model.tests import Category, Subset, Threshold
from puretree.model.tree import Tree
from puretree.model.walks import Build, unfold


def simplify(tree: Tree) -> Tree:
    """Drop the branches that no row can reach, and merge those that agree. Probabilities may change.

    Where rows are blended, probabilities decide predictions, so there only equal distributions are merged.

    >>> from puretree import dataset, fit
    >>> simplify(fit(dataset([[1], [1], [1], [2], [2], [2]], "aaaaab"))).root
    Leaf('a', weight=6, impurity=0.2777777777777778, counts={'a': 5, 'b': 1})
    """
    while (smaller := _Pass(tree).run()).n_nodes < tree.n_nodes:
        tree = smaller
    return tree


class _Pass:
    """Rebuilds a tree once. Subtrees that predict alike by the same tests get one shape number."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._shapes: dict[Hashable, int] = {}
        self._shape_of: dict[int, tuple[int, Node]] = {}  # By id; the node is held so that its id stays its own.

    def run(self) -> Tree:
        whole = everything(shared_features(self.tree), complete=False)
        region = {name: whole[name] for name in self.tree.tested}
        return evolve(self.tree, root=unfold((0, region, False), self._step))

    def _step(self, seed: tuple[int, Region | None, bool]) -> Node | tuple[Build, Sequence[Any]]:
        number, region, blended = seed
        node, below = self.tree.outline.nodes[number], self.tree.outline.children[number]
        if not isinstance(node, Split) or region is None:
            return node
        regions = child_regions(node, region)
        blends = node.missing is None and region[node.test.feature].missing
        if (blends or blended) and (leaf := self._as_one_leaf(number, blends)):
            return leaf
        if blends or (blended and not self._keeps_weight(node, regions)):
            return (lambda children: evolve(node, children=children)), [
                (c, regions.get(at), True) for at, c in enumerate(below)
            ]
        branches = sorted(regions)
        return partial(self._rebuild, node, branches, blended), [(below[at], regions[at], blended) for at in branches]

    @staticmethod
    def _keeps_weight(node: Split, regions: dict[int, Region]) -> bool:
        """Say whether the node's one reachable child can stand in for it, in a blend above."""
        return len(regions) == 1 and node.children[min(regions)].weight == node.weight != 0

    def _as_one_leaf(self, number: int, blends: bool) -> Leaf | None:
        """Return one leaf for a split whose leaves blend alike, if there is one."""
        tree, node = self.tree, self.tree.outline.nodes[number]
        numbers = tree.outline.children[number]
        leaves = [tree.outline.nodes[child] for child in numbers]
        label, shares = leaves[0].prediction, tree.answers.probabilities(numbers[0])
        if node.weight == 0 or any(isinstance(leaf, Split) or leaf.prediction != label for leaf in leaves):
            return None
        if not tree.classes:  # A blend of equal numbers can round to another.
            return None if blends else Leaf(label, weight=node.weight, impurity=node.impurity)
        if not leads_clearly(tree, numbers[0]) or any(tree.answers.probabilities(child) != shares for child in numbers):
            return None
        counts = _sum_counts(leaves)
        total = fsum(counts.values())
        merged = {other: weight / total for other, weight in counts.items()} or {label: 1.0}
        if merged.keys() != shares.keys() or not all(isclose(merged[c], shares[c], abs_tol=1e-14) for c in shares):
            return None
        return Leaf(label, weight=node.weight, impurity=node.impurity, counts=counts)

    def _rebuild(self, node: Split, branches: list[int], blended: bool, children: Sequence[Node]) -> Node:
        if blended:
            return children[0]
        groups: dict[int, list[int]] = {}
        for at, child in enumerate(children):
            groups.setdefault(self._shape(child), []).append(at)
        if len(groups) == 1:
            merged = _merged(children)
            own = {"weight": node.weight, "impurity": node.impurity, "counts": node.counts}
            return evolve(merged, **own) if len(children) > 1 and node.weight == merged.weight else merged  # type: ignore[arg-type]
        if isinstance(node.test, Category):
            parts = list(groups.values()) if len(groups) == 2 else [[at] for at in range(len(children))]
            values = [[node.test.values[branches[at]] for at in part] for part in parts]
            places = {branches[at]: place for place, part in enumerate(parts) for at in part}
            name = node.test.feature
            return evolve(
                node,
                test=Subset(name, *values) if len(parts) < len(children) else Category(name, [v for [v] in values]),
                children=[_merged([children[at] for at in part]) for part in parts],
                missing=None if node.missing is None else places.get(node.missing, 0),
                unseen=places.get(node.unseen, 0),
            )
        return self._joined(evolve(node, children=children))

    def _joined(self, node: Split) -> Split:
        """Make one cut of two on the same number, if the ranges on both sides of the outer one agree."""
        for side, inner in enumerate(node.children):
            if not (
                isinstance(node.test, Threshold) and isinstance(inner, Split) and isinstance(inner.test, Threshold)
            ):
                continue
            near, far, outer = inner.children[1 - side], inner.children[side], node.children[1 - side]
            routed = node.missing is not None and inner.missing is not None
            # A cut outside its branch's range only parts the missing values from the rest.
            within = inner.test.feature == node.test.feature and (inner.test.value > node.test.value) == side
            if routed and within and self._shape(near) == self._shape(outer):
                children = [_merged([outer, near]), far]
                missing = side if node.missing == inner.missing == side else 1 - side
                return evolve(node, test=inner.test, children=children if side else children[::-1], missing=missing)
        return node

    def _shape(self, root: Node) -> int:
        pending = [root]
        while pending:
            node = pending[-1]
            below = node.children if isinstance(node, Split) else ()
            if unshaped := [child for child in below if id(child) not in self._shape_of]:
                pending += unshaped
                continue
            key: Hashable = node.prediction
            if isinstance(node, Split):  # A blend hangs on its own weights, so it is like no other.
                shapes = tuple(self._shape_of[id(child)][0] for child in below)
                key = object() if node.missing is None else (node.test, node.missing, node.unseen, shapes)
            self._shape_of.setdefault(id(pending.pop()), (self._shapes.setdefault(key, len(self._shapes)), node))
        return self._shape_of[id(root)][0]


def _merged(alike: Sequence[Node]) -> Node:
    """Return one subtree for several of the same shape, with their weights and counts added up."""

    def step(nodes: Sequence[Any]) -> Node | tuple[Build, Sequence[Any]]:
        first = nodes[0]
        if len(nodes) == 1 or (isinstance(first, Split) and first.missing is None):
            return first  # type: ignore[no-any-return]
        weights = [node.weight for node in nodes]
        weight = None if None in weights else tidy(fsum(weights))
        filled = [node for node in nodes if node.weight != 0]
        # The criterion is not known here, so the impurity of rows that were apart is not either.
        impurities = {node.impurity for node in filled}
        impurity = impurities.pop() if len(filled) == 1 or impurities == {0} else None
        figures: dict[str, Any] = {"weight": weight, "impurity": impurity, "counts": _sum_counts(nodes)}
        if isinstance(first, Leaf):
            return evolve(first, **figures)
        counts = figures["counts"]
        figures["prediction"] = max(counts, key=counts.get) if counts else first.prediction
        return (lambda children: evolve(first, children=children, **figures)), list(zip(*(n.children for n in nodes)))

    return unfold(alike, step)


def _sum_counts(nodes: Sequence[Node]) -> dict[Any, float]:
    total: Counter[Any] = Counter()
    for node in nodes:
        total.update(dict(node.counts))
    return dict(total)

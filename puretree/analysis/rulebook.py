"""`rules`: a tree as one rule for each leaf."""

from collections.abc import Iterator
from math import fsum
from typing import Any

from attrs import field, frozen

from puretree.analysis.domains import Domain, divide, domain_text
from puretree.analysis.regions import everything, shared_features
from puretree.base.printable import Block, Grid, Printable
from puretree.base.scalars import Value
from puretree.model.nodes import Leaf, Split
from puretree.model.text import prediction_text
from puretree.model.tree import Tree
from puretree.model.values import FrozenMap
from puretree.predicting.rows import checked_row


@frozen
class Rule:
    """The rows that reach one leaf: a condition for each feature that matters, with its bounds merged.

    `support` is the leaf's share of the training weight, and `confidence` the share of that which it gets right.
    Either is None where the tree has no such figure.
    """

    node: int
    conditions: FrozenMap[str, Domain]
    prediction: Value
    weight: float | None
    support: float | None
    confidence: float | None
    _tree: Tree = field(repr=False, eq=False)

    def matches(self, row: Any) -> bool:
        """Say whether a row meets every condition."""
        cells = checked_row(self._tree, row)
        return all(domain.holds(cells[name]) for name, domain in self.conditions.items())

    @property
    def premise(self) -> str:
        return " and ".join(domain_text(*condition) for condition in self.conditions.items()) or "always"

    @property
    def conclusion(self) -> str:
        return prediction_text(self._tree, self.prediction)

    def __str__(self) -> str:
        figures = {"support": self.support, "confidence": self.confidence}
        facts = ", ".join(f"{name} {share:.1%}" for name, share in figures.items() if share is not None)
        start = f"if {self.premise} then" if self.conditions else "always"
        return f"[{self.node}] {start} {self.conclusion}" + f" ({facts})" * bool(facts)


class Rules(Printable, tuple[Rule, ...]):
    """A tuple of rules that prints one to a line."""

    __slots__ = ()

    def blocks(self) -> list[Block]:
        rows = [
            [
                str(rule.node),
                rule.premise,
                rule.conclusion,
                *("" if x is None else f"{x:.1%}" for x in (rule.support, rule.confidence)),
            ]
            for rule in self
        ]
        return [Grid(["leaf", "if", "then", "support", "confidence"], rows, left=3)]

    def __str__(self) -> str:
        return "\n".join(map(str, self))


def rules(tree: Tree, *, complete: bool = False) -> Rules:
    """Return a rule for each leaf. Every row meets exactly one, except that a blended row meets none.

    With `complete`, the rules leave out what happens to missing values.

    >>> from puretree import Cart, example, fit
    >>> print(rules(fit(example("iris"), Cart(max_depth=2)), complete=True)[1])
    [3] if petal_length > 2.45 and petal_width <= 1.75 then versicolor (support 36.0%, confidence 90.7%)
    """
    return Rules(_rules(tree, everything(shared_features(tree), complete)))


def _rules(tree: Tree, whole: dict[str, Domain]) -> Iterator[Rule]:
    nodes, children, _, _ = tree.outline
    total = fsum(node.weight or 0 for node in nodes if isinstance(node, Leaf))
    pending: list[tuple[int, dict[str, Domain]]] = [(0, {})]
    while pending:
        number, conditions = pending.pop()
        node = nodes[number]
        if isinstance(node, Split):
            name = node.test.feature
            parts = divide(conditions.get(name, whole[name]), node)
            nothing = whole[name].only(None)._replace(missing=False)
            pending += reversed(
                [(child, conditions | {name: parts.get(at, nothing)}) for at, child in enumerate(children[number])]
            )
            continue
        support = None if node.weight is None or not total else node.weight / total
        confidence = node.counts[node.prediction] / fsum(node.counts.values()) if node.counts else None
        binding = FrozenMap((name, domain) for name, domain in conditions.items() if domain != whole[name])
        yield Rule(number, binding, node.prediction, node.weight, support, confidence, tree)

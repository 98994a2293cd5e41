"""`Forest`, and `Model`: a tree or a forest. Code for either kind reads `trees` and the facts that both have."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from attrs import evolve, field, frozen

from puretree.base.errors import DataError, brief
from puretree.base.printable import Printer
from puretree.base.scalars import Value
from puretree.base.wording import count_text
from puretree.model.answers import Costs
from puretree.model.features import Feature, with_all_values
from puretree.model.reading import Reading
from puretree.model.tree import Tree, expect_tree
from puretree.model.values import FrozenMap, Task


def _alike_trees(trees: Iterable[Tree]) -> tuple[Tree, ...]:
    found = tuple(map(expect_tree, trees)) if isinstance(trees, Iterable) else ()
    if not found:
        raise DataError(f"a forest needs a sequence of at least one Tree, not {brief(trees)}")
    if any(tree.features != found[0].features for tree in found):
        found = _listing_alike(found)
    for name in "features", "outcome", "by_name", "costs", "favoured", "loss", "class_weight", "reading":
        fact = attrgetter(name)
        for number, tree in enumerate(found):
            if fact(tree) != fact(found[0]):
                what = "target or classes" if name == "outcome" else name
                raise DataError(f"trees 0 and {number} differ in their {what}, which a forest's trees must share")
    return found


def _listing_alike(trees: Sequence[Tree]) -> tuple[Tree, ...]:
    """Trees of one table each list, of a many-valued column, only the values that their own tests name."""
    shared = {
        versions[0].name: with_all_values(versions)
        for versions in zip(*(tree.features for tree in trees))
        if any(f.partial for f in versions) and len({(f.name, f.is_number, f.holds, f.ordered) for f in versions}) == 1
    }
    return tuple(evolve(tree, features=[shared.get(f.name, f) for f in tree.features]) for tree in trees)


@frozen(slots=False)
class Forest:
    """Trees with the same features and classes, whose probabilities or numbers are averaged.

    >>> from puretree import Leaf, predict_one
    >>> predict_one(Forest([Tree(Leaf(1.0)), Tree(Leaf(2.0))]), {})
    1.5
    """

    trees: tuple[Tree, ...] = field(converter=_alike_trees)

    def with_trees(self, trees: Iterable[Tree]) -> "Forest":
        """Return a model of this kind that is made of other trees."""
        return Forest(trees)

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.trees[0].features

    @property
    def target(self) -> str:
        return self.trees[0].target

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.trees[0].classes

    @property
    def task(self) -> Task:
        return self.trees[0].task

    @property
    def outcome(self) -> Feature:
        return self.trees[0].outcome

    @property
    def by_name(self) -> bool:
        return self.trees[0].by_name

    @property
    def costs(self) -> Costs | None:
        return self.trees[0].costs

    @property
    def favoured(self) -> Value:
        return self.trees[0].favoured

    @property
    def tie_order(self) -> tuple[Value, ...]:
        return self.trees[0].tie_order

    @property
    def reading(self) -> Reading:
        return self.trees[0].reading

    @property
    def n_leaves(self) -> int:
        return sum(tree.n_leaves for tree in self.trees)

    @property
    def depth(self) -> int:
        return max(tree.depth for tree in self.trees)

    @cached_property
    def tested(self) -> FrozenMap[str, Feature]:
        """The features that some tree tests, by name."""
        return FrozenMap((f.name, f) for f in self.features if any(f.name in tree.tested for tree in self.trees))

    @cached_property
    def memo(self) -> dict[object, Any]:
        """As for a `Tree`."""
        return {}

    def __str__(self) -> str:
        trees, leaves = count_text(len(self.trees), "tree"), count_text(self.n_leaves, "leaf", "leaves")
        return f"A forest of {trees}, with {leaves} in all and a depth of up to {self.depth}"

    def _repr_pretty_(self, printer: Printer, _cycle: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        return Forest, (self.trees,)


Model = Tree | Forest


def expect_model(model: object) -> Model:
    """Refuse anything but a `Tree` or a `Forest`."""
    return model if isinstance(model, Forest) else expect_tree(model)

"""`Tree`: a root node with the facts that hold for the whole model."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, get_args

from attrs import asdict, evolve, field, frozen

from puretree.base.errors import DataError, OptionError, brief
from puretree.base.options import amount, one_of, whole
from puretree.base.printable import Printer
from puretree.base.scalars import Value
from puretree.model.answers import Answers, Costs, checked_costs, own_class
from puretree.model.features import Feature, check_nodes, infer_classes, infer_features, without_unnamed_values
from puretree.model.nodes import Leaf, Node, Split, preorder
from puretree.model.reading import Reading
from puretree.model.values import FrozenMap, Task, distinct
from puretree.model.walks import Outline, outline

Loss = Literal["squared_error", "absolute_error", "poisson", "custom"]

_PLAIN_READING = Reading()


@frozen(init=False, slots=False, repr=False)
class Tree:
    """A decision tree. Features and classes that are not given are inferred from the nodes.

    >>> from puretree import Threshold
    >>> tree = Tree(Split(Threshold("age", 30), (Leaf("no"), Leaf("yes"))))
    >>> tree.classes, tree.depth, tree.n_leaves
    (('no', 'yes'), 1, 2)
    >>> print(tree)
    [1] age <= 30: no
    [2] age > 30: yes
    """

    root: Node
    features: tuple[Feature, ...]
    target: str
    classes: tuple[Value, ...] = field(eq=lambda labels: (labels, tuple(type(label) is bool for label in labels)))
    by_name: bool = field(kw_only=True, eq=False)
    """True if the features were inferred: their order then means nothing, so rows must be mappings."""
    costs: Costs | None = field(kw_only=True)
    """What each error costs, if predictions follow costs and not the most probable class."""
    favoured: Value = field(kw_only=True)
    """The class that wins a tie, or None for the first."""
    loss: Loss = field(kw_only=True)
    """In regression, what the nodes' impurity measures."""
    class_weight: FrozenMap[Value, float] | None = field(kw_only=True, eq=False)
    """What the learner multiplied each class's rows by, so that views can give the real figures."""
    reading: Reading = field(kw_only=True, eq=False)
    """How the training file was read."""

    def __init__(
        self,
        root: Node,
        features: Iterable[Feature] | None = None,
        target: str = "y",
        classes: Iterable[Value] | None = None,
        *,
        by_name: bool = False,
        costs: Mapping[tuple[Value, Value], float] | None = None,
        favoured: Value = None,
        loss: Loss = "squared_error",
        class_weight: Mapping[Value, float] | None = None,
        reading: Reading = _PLAIN_READING,
    ) -> None:
        if not isinstance(root, Leaf | Split):
            raise DataError(f"a tree's root must be a Leaf or a Split, not {brief(root)}")
        if not isinstance(target, str):
            raise DataError(f"a tree's target is a column's name, not {brief(target)}")
        if not isinstance(reading, Reading):
            raise DataError(f"a tree's reading is that of a Dataset or of another tree, not {brief(reading)}")
        one_of(*get_args(Loss))("loss", loss)
        nodes = tuple(preorder(root))
        columns = infer_features(nodes) if features is None else _checked_features(features)
        labels = infer_classes(nodes) if classes is None else distinct(classes, "the classes")
        check_nodes(nodes, columns, labels)
        self.__attrs_init__(
            root,
            columns,
            target,
            labels,
            by_name=by_name or features is None,
            costs=None if costs is None else checked_costs(costs, labels),
            favoured=None if favoured is None else own_class(favoured, labels, "favoured"),
            loss=loss,
            class_weight=None if class_weight is None else _checked_factors(class_weight, labels),
            reading=reading,
        )

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def outcome(self) -> Feature:
        """The target as a feature."""
        return Feature(self.target, "category" if self.classes else "number", self.classes)

    @property
    def trees(self) -> tuple["Tree", ...]:
        """Just this tree, so that code for any model can treat it as a forest of one."""
        return (self,)

    def with_trees(self, trees: Iterable["Tree"]) -> "Tree":
        """Return a model of this kind that is made of other trees."""
        [tree] = trees
        return tree

    def with_root(self, root: Node) -> "Tree":
        """Return this tree with other nodes. A many-valued feature loses the values that are no longer named."""
        return evolve(self, root=root, features=without_unnamed_values(self.features, preorder(root)))

    @cached_property
    def outline(self) -> Outline:
        """The nodes by number."""
        return outline(self.root)

    @cached_property
    def answers(self) -> Answers:
        """The nodes' probabilities and ballots, by number."""
        return Answers(self.outline, self.classes, self.costs)

    @cached_property
    def tie_order(self) -> tuple[Value, ...]:
        """The classes, with each one before those that it beats in a tie."""
        return tuple(sorted(self.classes, key=lambda label: label != self.favoured))

    @cached_property
    def depth(self) -> int:
        return max(self.outline.depths)

    @cached_property
    def n_nodes(self) -> int:
        return len(self.outline.nodes)

    @cached_property
    def n_leaves(self) -> int:
        return self.outline.children.count(())

    @cached_property
    def tested(self) -> FrozenMap[str, Feature]:
        """The features that some split tests, by name."""
        names = {node.test.feature for node in preorder(self.root) if isinstance(node, Split)}
        return FrozenMap((feature.name, feature) for feature in self.features if feature.name in names)

    @cached_property
    def memo(self) -> dict[object, Any]:
        """Where other layers keep what they have worked out from this value, each under a key of its own."""
        return {}

    def __str__(self) -> str:
        from puretree.model.text import tree_text  # A program that only predicts never needs it.

        return tree_text(self)

    def __repr__(self) -> str:
        loss = None if self.loss == "squared_error" else self.loss
        shown = {name: getattr(self, name) for name in ("root", "features", "target", "classes", "costs", "favoured")}
        parts = [f"{name}={value!r}" for name, value in (shown | {"loss": loss}).items() if value is not None]
        return f"Tree({', '.join(parts)})"

    def _repr_pretty_(self, printer: Printer, _cycle: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        facts = asdict(self, recurse=False)
        return _restore, (*(facts.pop(name) for name in ("root", "features", "target", "classes", "by_name")), facts)


def _restore(
    root: Node,
    features: Sequence[Feature],
    target: str,
    classes: Sequence[Value],
    by_name: bool,
    facts: Mapping[str, Value] = FrozenMap(),
) -> Tree:
    return Tree(root, features, target, classes, by_name=by_name, **facts)


def _checked_features(features: Iterable[Feature]) -> tuple[Feature, ...]:
    columns = tuple(features) if isinstance(features, Iterable) else (features,)
    if not all(isinstance(feature, Feature) for feature in columns):
        raise DataError(f"features must be Feature values, not {brief(features)}")
    return columns


def _checked_factors(factors: Mapping[Value, float], classes: Sequence[Value]) -> FrozenMap[Value, float]:
    if not isinstance(factors, Mapping):
        raise DataError(f"class_weight must map classes to numbers, not {brief(factors)}")
    for label, factor in factors.items():
        amount()(f"class_weight[{label!r}]", factor)
    return FrozenMap((own_class(label, classes, "class_weight"), factor) for label, factor in factors.items())


def expect_tree(tree: object) -> Tree:
    """Refuse anything but a `Tree`, such as a bare node, a forest or swapped arguments."""
    if isinstance(tree, Tree):
        return tree
    if hasattr(tree, "with_trees"):
        raise DataError(
            "this works on one tree, and a Forest has many; take one of forest.trees[i], or fit Distilled "
            "(--learner distilled), which gives one tree that learns from a forest"
        )
    hint = "; wrap the node as Tree(node)" if isinstance(tree, Leaf | Split) else ""
    raise DataError(f"expected a Tree, not a {type(tree).__name__}{hint}")


def expect_node(tree: Tree, node: Value) -> int:
    """Refuse anything but the number of one of the tree's nodes."""
    whole(0)("node", node)
    if node >= expect_tree(tree).n_nodes:
        raise OptionError(f"there is no node {node}; the tree's nodes are 0 to {tree.n_nodes - 1}")
    return int(node)

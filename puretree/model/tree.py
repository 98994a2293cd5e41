"""`Tree`: a root node with the facts that hold for the whole model."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from attrs import field, frozen

from puretree.model.errors import DataError, OptionError, brief
from puretree.model.features import Feature, check_nodes, infer_classes, infer_features
from puretree.model.nodes import Leaf, Node, Split, preorder
from puretree.model.options import whole
from puretree.model.predictor import Predictor
from puretree.model.text import tree_text
from puretree.model.values import FrozenMap, Task, Value, distinct
from puretree.model.walks import Outline, outline


@frozen(init=False, slots=False)
class Tree:
    """A decision tree. Features and classes that are not given are inferred from the nodes.

    `by_name` is true if the features were inferred: their order then means nothing, so rows must be mappings.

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
    by_name: bool = field(kw_only=True, eq=False, repr=False)

    def __init__(
        self,
        root: Node,
        features: Iterable[Feature] | None = None,
        target: str = "y",
        classes: Iterable[Value] | None = None,
        *,
        by_name: bool = False,
    ) -> None:
        if not isinstance(root, Leaf | Split):
            raise DataError(f"a tree's root must be a Leaf or a Split, not {brief(root)}")
        if not isinstance(target, str):
            raise DataError(f"a tree's target is a column's name, not {brief(target)}")
        nodes = tuple(preorder(root))
        columns = (
            infer_features(nodes)
            if features is None
            else tuple(features)
            if isinstance(features, Iterable)
            else (features,)
        )
        if not all(isinstance(feature, Feature) for feature in columns):
            raise DataError(f"features must be Feature values, not {brief(features)}")
        labels = infer_classes(nodes) if classes is None else distinct(classes, "the classes")
        check_nodes(nodes, columns, labels)
        self.__attrs_init__(root, columns, target, labels, by_name=by_name or features is None)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def outcome(self) -> Feature:
        """The target as a feature."""
        return Feature(self.target, "category" if self.classes else "number", self.classes)

    @cached_property
    def outline(self) -> Outline:
        """The nodes by number."""
        return outline(self.root)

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
    def _predictor(self) -> Predictor:
        return Predictor(self)

    def __str__(self) -> str:
        return tree_text(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.root, self.features, self.target, self.classes, self.by_name)


def _restore(root: Node, features: Any, target: str, classes: Any, by_name: bool) -> Tree:
    return Tree(root, features, target, classes, by_name=by_name)


def expect_tree(tree: object) -> Tree:
    """Refuse anything but a `Tree`, such as a bare node or swapped arguments."""
    if not isinstance(tree, Tree):
        hint = "; wrap the node as Tree(node)" if isinstance(tree, Leaf | Split) else ""
        raise DataError(f"expected a Tree, not a {type(tree).__name__}{hint}")
    return tree


def expect_node(tree: Tree, node: Any) -> int:
    """Refuse anything but the number of one of the tree's nodes."""
    whole(0)("node", node)
    if node >= expect_tree(tree).n_nodes:
        raise OptionError(f"there is no node {node}; the tree's nodes are 0 to {tree.n_nodes - 1}")
    return int(node)


def predict_one(tree: Tree, row: Any) -> Value:
    """Predict for one row: a mapping, or a sequence in the order of `tree.features`.

    >>> from puretree import Threshold
    >>> predict_one(Tree(Split(Threshold("age", 30), (Leaf("no"), Leaf("yes")))), {"age": 41})
    'yes'
    """
    try:
        return tree._predictor.one(row)
    except AttributeError:
        expect_tree(tree)
        raise

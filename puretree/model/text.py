"""The text view of a tree, and the wording of conditions and outcomes that other views share."""

from collections.abc import Mapping
from math import fsum, sqrt
from typing import Protocol

from puretree.base.scalars import Value
from puretree.base.wording import amount_text, set_text, value_text
from puretree.model.answers import Answers, Costs
from puretree.model.evidence import real_counts, real_weight, wrong_weight
from puretree.model.features import Feature
from puretree.model.nodes import Node, Split, heaviest
from puretree.model.tests import Category, IsMissing, Subset, Test, Threshold
from puretree.model.walks import Outline

RARE = 0.5  # Of an even share: a class with less of the rows is rare, and each leaf shows its rate.
MAX_INDENT = 40  # Deeper lines give their depth instead, or a chain's text would grow with its square.


class Shown(Protocol):
    """The parts of a `Tree` that its text needs. `Tree` prints itself with this file, so cannot be imported here."""

    @property
    def outline(self) -> Outline: ...
    @property
    def answers(self) -> Answers: ...
    @property
    def tested(self) -> Mapping[str, Feature]: ...
    @property
    def classes(self) -> tuple[Value, ...]: ...
    @property
    def costs(self) -> Costs | None: ...
    @property
    def favoured(self) -> Value: ...
    @property
    def loss(self) -> str: ...
    @property
    def class_weight(self) -> Mapping[Value, float] | None: ...


def branch_text(test: Test, branch: int, feature: Feature | None = None) -> str:
    """Write what a branch asks of the feature, without the feature's name.

    >>> grade = Feature("grade", "category", ("A", "B", "C"), ordered=True)
    >>> branch_text(Threshold("age", 30), 1), branch_text(Subset("grade", {"A", "B"}, {"C"}), 0, grade)
    ('> 30', '<= B')
    """
    match test:
        case Threshold():
            return _comparison(branch, test.value)
        case IsMissing():
            return "is not missing" if branch else "is missing"
        case Category():
            return f"= {value_text(test.values[branch])}"
        case Subset():
            if feature and (last := last_on_the_left(test, feature)) is not None:
                return _comparison(branch, last)
            values = test.right if branch else test.left
            if not values:
                return "is any other"
            return f"= {value_text(min(values))}" if len(values) == 1 else f"in {set_text(values)}"


def _comparison(branch: int, value: Value) -> str:
    return f"{'>' if branch else '<='} {value_text(value)}"


def last_on_the_left(test: Test, feature: Feature) -> Value:
    """Return the value after which a test cuts an ordered category in two, or None if it does no such thing."""
    if not (feature.ordered and isinstance(test, Subset) and test.left and test.right):
        return None
    first, rest = feature.values[: len(test.left)], feature.values[len(test.left) :]
    return first[-1] if test.left == set(first) and test.right == set(rest) else None


def conditions(split: Split, feature: Feature) -> list[str]:
    """For each branch, write all that takes it, without the feature's name."""
    texts = [branch_text(split.test, branch, feature) for branch in range(len(split.children))]
    if isinstance(split.test, IsMissing):
        return texts
    excluded = None if feature.ordered else _excluded(split)
    if excluded is not None:
        texts[split.unseen] = f"!= {value_text(excluded)}"
    texts = [text + detour for text, detour in zip(texts, _missing_detours(split))]
    says_unseen = excluded is not None or isinstance(split.test, Threshold) or is_any_other(split.test, split.unseen)
    if split.unseen != heaviest(split.children) and not says_unseen:
        texts[split.unseen] += " or unseen"
    return texts


def is_any_other(test: Test, branch: int) -> bool:
    """Say whether a branch names no value of its own."""
    return isinstance(test, Subset) and not (test.right if branch else test.left)


def _excluded(split: Split) -> Value:
    """Return the one category that does not go the way of unseen ones, if that is shorter to say than those that do."""
    if not isinstance(split.test, Subset):
        return None
    own, other = (split.test.right, split.test.left) if split.unseen else (split.test.left, split.test.right)
    return min(other) if len(other) == 1 and not 0 < len(own) <= 3 else None


def _missing_detours(split: Split) -> list[str]:
    """Nothing is written where no training row was missing, and such a row would just follow the heaviest child."""
    notes = [""] * len(split.children)
    if split.missing is None:
        if split.saw_missing or split.weight is None:
            notes = [f" or missing ({share:.0%})" if share else "" for share in split.blend_shares()]
    elif split.saw_missing or split.missing != heaviest(split.children):
        notes[split.missing] = " or missing"
    return notes


def prediction_text(tree: Shown, prediction: Value) -> str:
    """Write a label exactly, or a predicted number to six digits."""
    return value_text(prediction) if tree.classes or abs(prediction) > 1e308 else amount_text(prediction, digits=6)


def node_caption(tree: Shown, number: int) -> str:
    """Write a node's number and weight, for pictures."""
    weight = real_weight(tree.outline.nodes[number], tree.class_weight)
    return f"#{number}" + ("" if weight is None else f", n = {amount_text(weight)}")


def watched_class(tree: Shown) -> Value:
    """Return the class whose rate a reader wants: that of a threshold, or else the rarer of two; None among more."""
    if tree.favoured is not None or len(tree.classes) != 2:
        return tree.favoured
    return min(reversed(tree.classes), key=real_counts(tree.outline.nodes[0], tree.class_weight).__getitem__)


def rate_text(tree: Shown, number: int) -> str:
    """Write a probability where the predicted class alone would hide it, and else nothing."""
    node, everyone = tree.outline.nodes[number], real_counts(tree.outline.nodes[0], tree.class_weight)
    label = watched_class(tree)
    is_rare = label is not None and 0 < everyone[label] < RARE * fsum(everyone.values()) / 2
    if not (node.probabilities or (node.counts and tree.costs is not None) or (is_rare and len(node.counts) > 1)):
        return ""
    label = node.prediction if label is None else label
    rate = tree.answers.probabilities(number).get(label, 0.0)
    if not node.probabilities and tree.class_weight is not None and tree.costs is None:
        counts = real_counts(node, tree.class_weight)
        rate = counts[label] / (fsum(counts.values()) or 1)
    return f"{value_text(label)} {rate:.1%}"


def deviation(tree: Shown, node: Node) -> float | None:
    """Return the standard deviation of a node's training targets, if its impurity is their variance."""
    return sqrt(node.impurity) if node.impurity and not tree.classes and tree.loss == "squared_error" else None


def outcome_text(tree: Shown, number: int) -> str:
    """Write a node's prediction with its weight, its errors or spread, and perhaps a class's rate."""
    node = tree.outline.nodes[number]
    weight = real_weight(node, tree.class_weight)
    facts = [] if weight is None else [amount_text(weight)]
    if errors := wrong_weight(node, tree.class_weight):
        facts.append(f"{amount_text(errors)} wrong")
    if sd := deviation(tree, node):
        facts.append(f"sd {amount_text(sd)}")
    elif node.impurity and tree.loss == "absolute_error":
        facts.append(f"off by {amount_text(node.impurity)}")
    details = "; ".join(filter(None, [", ".join(facts), rate_text(tree, number)]))
    label = prediction_text(tree, node.prediction)
    return f"{label} ({details})" if details else label


def tree_text(tree: Shown, max_depth: int | None = None, start: int = 0) -> str:
    """Write one line for each branch below node `start`, with the number of the node that it leads to."""
    nodes, children, _, _ = tree.outline
    lines = []
    pending = [(start, 0, "")]
    while pending:
        number, depth, condition = pending.pop()
        node = nodes[number]
        indent = "|   " * (depth - 1) if depth <= MAX_INDENT else f"{'|   ' * MAX_INDENT}(depth {depth}) "
        line = f"{indent}[{number}]{condition}"
        if isinstance(node, Split) and depth != max_depth:
            name = node.test.feature
            branches = zip(children[number], conditions(node, tree.tested[name]))
            pending += reversed([(child, depth + 1, f" {value_text(name)} {text}") for child, text in branches])
            if depth:
                lines.append(line)
            continue
        if node.prediction is not None:
            line += f"{':' if depth else ''} {outcome_text(tree, number)}"
        lines.append(f"{line} ..." if isinstance(node, Split) else line)
    return "\n".join(lines)

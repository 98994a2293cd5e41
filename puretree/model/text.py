"""The text view of a tree, and the wording of values and conditions that other views share."""

from collections.abc import Iterable
from math import fsum, sqrt
from typing import TYPE_CHECKING

from puretree.model.nodes import Node, Split, heaviest
from puretree.model.routing import blend_shares
from puretree.model.tests import Category, IsMissing, Test, Threshold
from puretree.model.values import Value, tidy

if TYPE_CHECKING:
    from puretree.model.tree import Tree

MAX_INDENT = 40  # Deeper lines give their depth instead, or a chain's text would grow with its square.


def value_text(value: Value) -> str:
    """Write a name, label or number exactly, on one line, quoted only if it would not show otherwise.

    >>> print(value_text("sun"), value_text("two\\nlines"), value_text(30.0), value_text(0.1 + 0.2))
    sun 'two\\nlines' 30 0.30000000000000004
    """
    if isinstance(value, str):
        return value if value and value.isprintable() and value == value.strip() else repr(value)
    return repr(tidy(value) if isinstance(value, float) else value)


def amount_text(amount: float, digits: int = 4) -> str:
    """Write a statistic with at least `digits` significant digits.

    >>> amount_text(15.26789), amount_text(123456.7), amount_text(0.000012345)
    ('15.27', '123457', '1.234e-05')
    """
    return f"{amount:.0f}" if 10 ** (digits - 1) <= abs(amount) < 1e15 else f"{amount:.{digits}g}"


def set_text(values: Iterable[Value]) -> str:
    """Write a set of categories, sorted.

    >>> set_text({"b", "a, c"})
    "{'a, c', b}"
    """
    return "{" + ", ".join(repr(v) if "," in str(v) else value_text(v) for v in sorted(values)) + "}"


def branch_text(test: Test, branch: int) -> str:
    """Write what a branch asks of the feature, without the feature's name.

    >>> branch_text(Threshold("age", 30), 1)
    '> 30'
    """
    if isinstance(test, Threshold):
        return f"{'>' if branch else '<='} {value_text(test.value)}"
    if isinstance(test, IsMissing):
        return "is not missing" if branch else "is missing"
    values = [test.values[branch]] if isinstance(test, Category) else [*(test.left, test.right)[branch]]
    return f"= {value_text(values[0])}" if len(values) == 1 else f"in {set_text(values)}"


def detours(split: Split) -> list[str]:
    """For each branch, write what else takes it: missing or unseen values.

    Nothing is written where no training row was missing and they simply follow the heaviest child.
    """
    notes = [""] * len(split.children)
    if isinstance(split.test, IsMissing):
        return notes
    usual = heaviest(split.children)
    if split.missing is None:
        if split.saw_missing or split.weight is None:
            notes = [f" or missing ({share:.0%})" if share else "" for share in blend_shares(split)]
    elif split.saw_missing or split.missing != usual:
        notes[split.missing] = " or missing"
    if split.unseen != usual and not isinstance(split.test, Threshold):
        notes[split.unseen] += " or unseen"
    return notes


def outcome_text(tree: "Tree", node: Node) -> str:
    """Write a node's prediction with its weight, and its errors or spread."""
    label = value_text(node.prediction) if tree.classes else amount_text(node.prediction, digits=6)
    facts = [] if node.weight is None else [amount_text(node.weight)]
    errors = fsum(weight for other, weight in node.counts.items() if other != node.prediction)
    if errors:
        facts.append(f"{amount_text(errors)} wrong")
    if node.impurity and not tree.classes:
        facts.append(f"sd {amount_text(sqrt(node.impurity))}")
    return f"{label} ({', '.join(facts)})" if facts else label


def tree_text(tree: "Tree", max_depth: int | None = None) -> str:
    """Write one line for each branch, with the number of the node that it leads to."""
    nodes, children, _, depths = tree.outline
    conditions = {0: ""}
    lines = []
    for number, node in enumerate(nodes):
        depth = depths[number]
        if max_depth is not None and depth > max_depth:
            continue
        indent = "|   " * (depth - 1) if depth <= MAX_INDENT else f"{'|   ' * MAX_INDENT}(depth {depth}) "
        line = f"{indent}[{number}]{conditions.pop(number)}"
        if not isinstance(node, Split):
            line += f"{':' * bool(number)} {outcome_text(tree, node)}"
        elif depth == max_depth:
            line += (
                " ..." if node.prediction is None else f"{':' * bool(number)} {outcome_text(tree, node)} ..."
            )
        else:
            name = value_text(node.test.feature)
            for branch, (child, detour) in enumerate(zip(children[number], detours(node))):
                conditions[child] = f" {name} {branch_text(node.test, branch)}{detour}"
            if number == 0:
                continue
        lines.append(line)
    return "\n".join(lines)

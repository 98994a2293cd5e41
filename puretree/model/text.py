"""The text view of a tree, and the wording of values and conditions that other views share."""

from collections.abc import Iterable, Mapping
from math import sqrt
from typing import TYPE_CHECKING

from puretree.model.nodes import Node, Split, heaviest, wrong_weight
from puretree.model.routing import blend_shares
from puretree.model.tests import Category, IsMissing, Subset, Test, Threshold
from puretree.model.values import Value, tidy

if TYPE_CHECKING:
    from puretree.model.tree import Tree

MAX_INDENT = 40  # Deeper lines give their depth instead, or a chain's text would grow with its square.
_ORDINARY = dict.fromkeys(map(ord, "\u00a0\u3000\u200c\u200d"))  # Spaces and joiners that ordinary writing needs.


def value_text(value: Value) -> str:
    """Write a name, label or number exactly, on one line, quoted only if it would not show otherwise.

    >>> print(value_text("sun"), value_text("two\\nlines"), value_text(30.0), value_text(0.1 + 0.2))
    sun 'two\\nlines' 30 0.30000000000000004
    """
    if isinstance(value, str):
        shows = value.isprintable() or value.translate(_ORDINARY).isprintable()
        return value if value and shows and value == value.strip() else repr(value)
    return repr(tidy(value) if isinstance(value, float) else value)


def amount_text(amount: float, digits: int = 4) -> str:
    """Write a statistic with at least `digits` significant digits.

    >>> amount_text(15.26789), amount_text(123456.7), amount_text(0.000012345)
    ('15.27', '123457', '1.234e-05')
    """
    return f"{amount:.0f}" if 10 ** (digits - 1) <= abs(amount) < 1e15 else f"{amount:.{digits}g}"


def set_text(values: Iterable[Value], limit: int | None = None) -> str:
    """Write a set of categories, sorted, or only the first `limit` of them.

    >>> set_text({"b", "a, c"})
    "{'a, c', b}"
    """
    listed = sorted(values)
    shown = [repr(value) if "," in str(value) else value_text(value) for value in listed[:limit]]
    return "{" + ", ".join(shown) + f", and {len(listed) - len(shown)} more" * (len(shown) < len(listed)) + "}"


def row_text(cells: Mapping[str, Value]) -> str:
    """Write a row's cells.

    >>> row_text({"age": 30, "sky": None})
    'age = 30, sky is missing'
    """
    return ", ".join(
        f"{value_text(name)} {'is missing' if cell is None else '= ' + value_text(cell)}"
        for name, cell in cells.items()
    )


def branch_text(test: Test, branch: int, limit: int | None = None) -> str:
    """Write what a branch asks of the feature, without the feature's name.

    >>> branch_text(Threshold("age", 30), 1)
    '> 30'
    """
    if isinstance(test, Threshold):
        return f"{'>' if branch else '<='} {value_text(test.value)}"
    if isinstance(test, IsMissing):
        return "is not missing" if branch else "is missing"
    values = [test.values[branch]] if isinstance(test, Category) else [*(test.left, test.right)[branch]]
    return f"= {value_text(values[0])}" if len(values) == 1 else f"in {set_text(values, limit)}"


def conditions(split: Split, limit: int | None = None) -> list[str]:
    """For each branch, write all that takes it, without the feature's name."""
    return [
        (branch_text(split.test, at, limit) if (value := _excluded(split, at)) is None else f"!= {value_text(value)}")
        + detour
        for at, detour in enumerate(_detours(split))
    ]


def _excluded(split: Split, branch: int) -> Value:
    """Return the one category that does not take this branch, if that is shorter to say than those that do."""
    if isinstance(split.test, Subset) and branch == split.unseen:
        own, other = (split.test.right, split.test.left) if branch else (split.test.left, split.test.right)
        if len(other) == 1 and not 0 < len(own) <= 3:
            return min(other)
    return None


def _detours(split: Split) -> list[str]:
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
    if split.unseen != usual and not isinstance(split.test, Threshold) and _excluded(split, split.unseen) is None:
        notes[split.unseen] += " or unseen"
    return notes


def prediction_text(tree: "Tree", prediction: Value) -> str:
    """Write a label exactly, or a predicted number to six digits."""
    return value_text(prediction) if tree.classes or abs(prediction) > 1e308 else amount_text(prediction, digits=6)


def node_caption(number: int, node: Node) -> str:
    """Write a node's number and weight, for pictures."""
    return f"#{number}" + ("" if node.weight is None else f", n = {amount_text(node.weight)}")


def outcome_text(tree: "Tree", node: Node) -> str:
    """Write a node's prediction with its weight, and its errors or spread."""
    label = prediction_text(tree, node.prediction)
    facts = [] if node.weight is None else [amount_text(node.weight)]
    if errors := wrong_weight(node):
        facts.append(f"{amount_text(errors)} wrong")
    if node.impurity and not tree.classes:
        facts.append(f"sd {amount_text(sqrt(node.impurity))}")
    return f"{label} ({', '.join(facts)})" if facts else label


def tree_text(tree: "Tree", max_depth: int | None = None, start: int = 0) -> str:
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
            name = value_text(node.test.feature)
            branches = zip(children[number], conditions(node))
            pending += reversed([(child, depth + 1, f" {name} {text}") for child, text in branches])
            lines += [line] * bool(depth)
        else:
            outcome = "" if node.prediction is None else f"{':' * bool(depth)} {outcome_text(tree, node)}"
            lines.append(line + outcome + " ..." * isinstance(node, Split))
    return "\n".join(lines)

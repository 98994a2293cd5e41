"""Lower a tree to plain conditions and tables, by asking `Split.route` where each kind of value goes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from puretree.base.errors import DataError, brief
from puretree.base.scalars import Value
from puretree.model.nodes import Split
from puretree.model.tests import IsMissing, Threshold, named_values
from puretree.model.tree import Tree, expect_tree

MOST_NESTED_DEPTH = 16
MOST_NESTED_NODES = 1000
MOST_NESTED_CLASSES = 30


class ExportError(DataError):
    """The target cannot hold this tree exactly."""


class Condition(NamedTuple):
    """Known values meet it by `operator` and `operands`; a missing value meets it if `missing`."""

    feature: str
    operator: Literal["<=", ">", "in", "not in", "any", "none"]
    operands: tuple[Value, ...]
    missing: bool


class Decision(NamedTuple):
    """A split, by node numbers. Its `branches` exclude one another, and cover all but blended rows.

    The other fields say the same as a table: up to `threshold`, or by `lookup`, or else `other`. A missing value
    goes to `missing`, or if that is None to each of `blend`, in preorder and by its share.
    """

    feature: str
    branches: tuple[tuple[Condition, int], ...]
    threshold: float | None
    low: int
    lookup: tuple[tuple[Value, int], ...]
    other: int
    missing: int | None
    blend: tuple[tuple[int, float], ...]


class Outcome(NamedTuple):
    """A leaf: its prediction, and (class position, probability) for the classes that have any."""

    prediction: Value
    probabilities: tuple[tuple[int, float], ...]


class Program(NamedTuple):
    """A lowered tree. If it is `nested`, it is small enough to write as `if` statements."""

    tree: Tree
    steps: Sequence[Decision | Outcome]
    nested: bool

    def dense(self, outcome: Outcome) -> list[float]:
        """Return a leaf's probability for every class."""
        shares = dict(outcome.probabilities)
        return [shares.get(position, 0.0) for position in range(len(self.tree.classes))]


def lower(tree: Tree) -> Program:
    nodes, children, _, _ = expect_tree(tree).outline
    positions = {label: position for position, label in enumerate(tree.classes)}
    steps: list[Decision | Outcome] = []
    for number, node in enumerate(nodes):
        if isinstance(node, Split):
            steps.append(_decision(node, children[number]))
        else:
            shares = tree.answers.probabilities(number).items() if tree.classes else ()
            steps.append(Outcome(node.prediction, tuple(sorted((positions[c], share) for c, share in shares))))
    small = (
        tree.depth <= MOST_NESTED_DEPTH and len(nodes) <= MOST_NESTED_NODES and len(positions) <= MOST_NESTED_CLASSES
    )
    return Program(tree, steps, small and not any(isinstance(step, Decision) and step.blend for step in steps))


def _decision(split: Split, children: Sequence[int]) -> Decision:
    test, gap = split.test, split.route(None)
    name, values = test.feature, named_values(test)
    lookup = [(value, split.route(value) or 0) for value in values]
    threshold, other = None, 1
    if isinstance(test, Threshold):
        threshold = test.value
        conditions = {0: Condition(name, "<=", (threshold,), gap == 0), 1: Condition(name, ">", (threshold,), gap == 1)}
    elif isinstance(test, IsMissing):
        conditions = {0: Condition(name, "none", (), True), 1: Condition(name, "any", (), False)}
    else:
        other = split.unseen
        own: dict[int, list[Value]] = {branch: [] for branch in range(len(children)) if branch != other}
        lookup = [(value, branch) for value, branch in lookup if branch != other]
        for value, branch in lookup:
            own[branch].append(value)
        conditions = {at: Condition(name, "in" if v else "none", tuple(v), gap == at) for at, v in own.items()}
        rest = tuple(value for value, _ in lookup)
        conditions[other] = Condition(name, "not in" if rest else "any", rest, gap == other)
    return Decision(
        feature=name,
        branches=tuple((c, children[at]) for at, c in conditions.items() if c.missing or c.operator != "none"),
        threshold=threshold,
        low=children[0],
        lookup=tuple((value, children[branch]) for value, branch in lookup),
        other=children[other],
        missing=None if gap is None else children[gap],
        blend=tuple(pair for pair in zip(children, split.blend_shares()) if pair[1]) if gap is None else (),
    )


def if_statements(
    program: Program,
    opening: Callable[[Condition], str],
    closing: str,
    result: Callable[[Outcome], str],
    indent: str,
    number: int = 0,
    depth: int = 1,
) -> Iterator[str]:
    """Yield the lines of a `nested` program. Every branch returns, so the last needs no condition."""
    step = program.steps[number]
    if isinstance(step, Outcome):
        yield indent * depth + result(step)
        return
    *earlier, (_, last) = step.branches
    for condition, child in earlier:
        yield indent * depth + opening(condition)
        yield from if_statements(program, opening, closing, result, indent, child, depth + 1)
        yield from [indent * depth + closing] * bool(closing)
    yield from if_statements(program, opening, closing, result, indent, last, depth)


def guarded(condition: Condition, test: str, is_missing: str, is_known: str, either: str, both: str) -> str:
    """Spell a condition, given a `test` of known values that need not be safe on a missing one."""
    if condition.operator in ("any", "none"):
        return is_known if condition.operator == "any" else is_missing
    return f"{is_missing} {either} {test}" if condition.missing else f"{is_known} {both} {test}"


def double(value: Value, target: str) -> float:
    """Return a number as a 64-bit float, or refuse if that would change it."""
    if isinstance(value, int) and abs(value) > 2**53:
        raise ExportError(f"{target} cannot hold the integer {brief(value)} exactly, as it is past 2**53")
    return float(value)


def utf8(text: str, target: str) -> bytes:
    """Return a text's bytes, or refuse what a C string or a database cannot hold."""
    if "\0" in text or any("\ud800" <= character <= "\udfff" for character in text):
        raise ExportError(f"{target} cannot hold {brief(text)}, which has a NUL or a lone surrogate")
    return text.encode()

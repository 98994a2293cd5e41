"""A model as forks of two ways, in preorder, which need no links to their children.

A fork's low side comes straight after it. If that side has n leaves, it has n - 1 forks, so the high side starts n
forks and n leaves further on. That one number is all that a fork stores of the tree's shape.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from puretree.base.scalars import Value
from puretree.formats.code.lowering import Decision, Outcome, Program


class Way(IntEnum):
    LOW = 0
    HIGH = 1
    BOTH = 2


class Fork(NamedTuple):
    """A number up to `threshold` goes low. If there is none, the `members` go one way and other values the other."""

    feature: str
    threshold: float | None
    members: tuple[Value, ...]
    members_way: Way
    missing_way: Way
    parts: tuple[float, float]
    """What each side takes of a row that goes both ways."""
    low_leaves: int


class Layout(NamedTuple):
    forks: Sequence[Fork]
    leaves: Sequence[Outcome]
    first_leaves: Sequence[int]
    """Where each tree's leaves start, and then where the last one's end."""


def lay_out(program: Program) -> Layout:
    steps = program.steps
    children = {
        number: _children(step, len(steps) - 1) for number, step in enumerate(steps) if isinstance(step, Decision)
    }
    sizes = [1] * len(steps)
    for number in reversed(children):
        sizes[number] = sum(sizes[child] for child in children[number])
    forks, leaves, first_leaves = [], [], [0]
    for root in program.roots:
        pending: list[int | Fork] = [root]
        while pending:
            item = pending.pop()
            if isinstance(item, Fork):
                forks.append(item)
            elif isinstance(step := steps[item], Outcome):
                leaves.append(step)
            else:
                pending += reversed([*_chain(step, children[item], sizes)])
        first_leaves.append(len(leaves))
    return Layout(forks, leaves, first_leaves)


def _children(step: Decision, spare_leaf: int) -> list[int]:
    """Return the children that a row can reach. A lone one is paired with a leaf that takes no part of any row."""
    found = sorted({child for _, child in step.branches} | {child for child, _ in step.blend})
    return found if len(found) > 1 else [*found, spare_leaf]


def _chain(step: Decision, children: Sequence[int], sizes: Sequence[int]) -> Iterator[int | Fork]:
    """Yield a split's children, each but the last behind a fork that has it low and all later ones high."""
    values: dict[int, list[Value]] = {child: [] for child in children}
    for value, child in step.lookup:
        values[child].append(value)
    shares = dict(step.blend)
    parts = [shares.pop(child, 0.0) for child in children]
    for at, child in enumerate(children[:-1]):
        takes_unseen, is_last = child == step.other, at == len(children) - 2
        members = [value for later in children[at + 1 :] for value in values[later]] if takes_unseen else values[child]
        yield Fork(
            feature=step.feature,
            threshold=step.threshold,
            members=tuple(members),
            members_way=Way.HIGH if takes_unseen else Way.LOW,
            missing_way=Way.BOTH if step.blend else Way.LOW if step.missing == child else Way.HIGH,
            parts=(parts[at], parts[-1] if is_last else 1.0),
            low_leaves=sizes[child],
        )
        yield child
    yield children[-1]

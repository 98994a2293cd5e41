"""The four tests that a split can make. A test only picks a branch; None means that it cannot tell."""

from collections.abc import Iterable
from functools import cached_property
from math import inf
from typing import ClassVar

from attrs import field, frozen

from puretree.base.errors import DataError, brief, listing
from puretree.base.scalars import Value
from puretree.model.values import distinct, known


def _name(feature: str) -> str:
    if not isinstance(feature, str):
        raise DataError(f"a test's feature is a column's name, not {brief(feature)}")
    return str.__str__(feature)


def _number(value: float) -> float:
    if type(value) is float and -inf < value < inf:
        return value + 0.0
    number: float = known(value, "a threshold")
    if type(number) not in (int, float):
        raise DataError(f"a threshold must be a number, not {brief(value)}")
    return number


def _values(values: Iterable[Value]) -> tuple[Value, ...]:
    if isinstance(values, set | frozenset):
        raise DataError("a Category's values go with its children in order, so give a tuple or list, not a set")
    return distinct(values, "a test's values")


def _side(values: Iterable[Value]) -> frozenset[Value]:
    return frozenset(distinct(values, "a test's values"))


@frozen
class Threshold:
    """`x <= value` takes child 0, and a larger number child 1.

    >>> Threshold("age", 30).branch(30)
    0
    """

    feature: str = field(converter=_name)
    value: float = field(converter=_number)
    n_branches: ClassVar[int] = 2

    def branch(self, value: Value) -> int | None:
        if value is None or value != value:
            return None
        return 0 if value <= self.value else 1


@frozen(slots=False)
class Category:
    """One child for each value.

    >>> Category("sky", ("rain", "sun")).branch("fog") is None
    True
    """

    feature: str = field(converter=_name)
    values: tuple[Value, ...] = field(converter=_values)

    def __attrs_post_init__(self) -> None:
        if not self.values:
            raise DataError(f"the Category test on {self.feature!r} needs at least one value")

    @property
    def n_branches(self) -> int:
        return len(self.values)

    @cached_property
    def _branches(self) -> dict[Value, int]:
        return {value: branch for branch, value in enumerate(self.values)}

    def branch(self, value: Value) -> int | None:
        return self._branches.get(value)


@frozen(repr=False)
class Subset:
    """The values in `left` take child 0, and those in `right` child 1.

    >>> Subset("sky", {"rain", "snow"}, {"sun"}).branch("snow")
    0
    """

    feature: str = field(converter=_name)
    left: frozenset[Value] = field(converter=_side)
    right: frozenset[Value] = field(converter=_side)
    n_branches: ClassVar[int] = 2

    def __attrs_post_init__(self) -> None:
        if not self.left.isdisjoint(self.right):
            both = listing(sorted(self.left & self.right))
            raise DataError(f"the Subset test on {self.feature!r} has {both} on both sides")
        if not self.left and not self.right:
            raise DataError(f"the Subset test on {self.feature!r} needs at least one value")

    def branch(self, value: Value) -> int | None:
        return 0 if value in self.left else 1 if value in self.right else None

    def __repr__(self) -> str:
        # Sorted, because a set prints in an order that depends on the hash seed.
        left, right = sorted(self.left), sorted(self.right)
        return f"Subset(feature={self.feature!r}, left={left!r}, right={right!r})"


@frozen
class IsMissing:
    """A missing value takes child 0, and any other child 1.

    >>> IsMissing("age").branch(None)
    0
    """

    feature: str = field(converter=_name)
    n_branches: ClassVar[int] = 2

    def branch(self, value: Value) -> int | None:
        return 0 if value is None or value != value else 1


Test = Threshold | Category | Subset | IsMissing


def named_values(test: Test) -> tuple[Value, ...]:
    """Return the categories that a test has a branch for, in a fixed order."""
    match test:
        case Subset():
            return (*sorted(test.left), *sorted(test.right))
        case Category():
            return test.values
        case Threshold() | IsMissing():
            return ()

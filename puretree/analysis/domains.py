"""The values that one feature may take: an interval or a set of categories, and perhaps missing."""

from collections.abc import Iterator
from itertools import count
from math import floor, inf, nextafter
from typing import Any, NamedTuple

from puretree.base.scalars import Value
from puretree.base.wording import set_text, value_text
from puretree.model.nodes import Split
from puretree.model.tests import IsMissing, Subset

UNSEEN = ("unseen",)
"""Stands for all the categories that no tree in question names, since every test treats them alike."""


class Interval(NamedTuple):
    """The numbers above `low` (and `low` itself if `closed`) up to `high`, and a missing value if `missing`."""

    low: float = -inf
    high: float = inf
    closed: bool = True
    missing: bool = False

    @property
    def has_known(self) -> bool:
        return self.low < self.high or (self.closed and self.low == self.high)

    def holds(self, value: Value) -> bool:
        if value is None:
            return self.missing
        return bool(self.low < value <= self.high or (self.closed and self.low == value <= self.high))

    def only(self, value: Value) -> "Interval":
        return NO_NUMBER._replace(missing=True) if value is None else Interval(value, value)

    def known_parts(self, test: Any) -> dict[int | None, "Interval"]:
        """Return the known values that take each branch."""
        low, high, closed, _ = self
        cut = test.value
        if high <= cut or low > cut or (low == cut and not closed):
            return {int(high > cut): Interval(low, high, closed)}
        return {0: Interval(low, cut, closed), 1: Interval(cut, high, False)}

    def nearest(self, value: Value) -> Value:
        """Return the member that is closest to a value; a known one if there is any."""
        if self.holds(value) or not self.has_known:
            return value if self.holds(value) else None
        if value is None:
            return self.example()
        if value > self.high or self.closed:
            return self.high if value > self.high else self.low
        if self.low == -inf:
            return min(self.high, nextafter(-inf, 0))
        above = nextafter(self.low, inf) if abs(self.low) < 2**53 else floor(self.low) + 1
        return min(above, self.high)

    def example(self) -> Value:
        """Return a member that is short to write; a known one if there is any."""
        if not self.has_known:
            return None
        if self.holds(0):
            return 0
        if self.high < inf:
            return self.high
        return self.low if self.closed else floor(self.low) + 1

    def record(self) -> dict[str, Any]:
        """Return the domain as plain data, without the ends that are open."""
        ends = {"at_least" if self.closed else "above": self.low, "at_most": self.high}
        known: dict[str, Any] = {key: end for key, end in ends.items() if abs(end) != inf}
        return (known if self.has_known else {"in": []}) | {"missing": self.missing}

    def text(self, name: str) -> str:
        if self.low == self.high:
            return f"{name} = {value_text(self.low)}"
        upper = f"{name} <= {value_text(self.high)}"
        if self.low == -inf:
            return upper if self.high < inf else f"{name} is not missing"
        equal = "=" * self.closed
        return (
            f"{value_text(self.low)} <{equal} {upper}" if self.high < inf else f"{name} >{equal} {value_text(self.low)}"
        )


NO_NUMBER = Interval(inf, -inf, False)


class Choice(NamedTuple):
    """Some `values` of the `known` categories, perhaps with `UNSEEN`, and a missing value if `missing`."""

    values: frozenset[Value]
    known: frozenset[Value]
    missing: bool = False

    @property
    def has_known(self) -> bool:
        return bool(self.values)

    def holds(self, value: Value) -> bool:
        return self.missing if value is None else (value if value in self.known else UNSEEN) in self.values

    def only(self, value: Value) -> "Choice":
        if value is None:
            return Choice(frozenset(), self.known, True)
        return Choice(frozenset([value]), self.known if value in self.known else self.known | {value})

    def known_parts(self, test: Any) -> dict[int | None, "Choice"]:
        """Return the known values that take each branch, and under None those for which there is none."""
        parts: dict[int | None, frozenset[Value]]
        if isinstance(test, Subset):
            parts = {
                0: self.values & test.left,
                1: self.values & test.right,
                None: self.values - test.left - test.right,
            }
        else:
            branches = {value: test.branch(value) for value in self.values}
            parts = {at: frozenset([value]) for value, at in branches.items() if at is not None}
            parts[None] = frozenset(value for value, at in branches.items() if at is None)
        return {at: Choice(values, self.known) for at, values in parts.items() if values}

    def nearest(self, value: Value) -> Value:
        """Return the value if it is a member, and else any."""
        return value if self.holds(value) else self.example()

    def example(self) -> Value:
        """Return the first known member, or else a new category, or else a missing value."""
        if named := self.values - {UNSEEN}:
            return min(named)
        if not self.values:
            return None
        is_text = all(isinstance(value, str) for value in self.known)
        fresh: Iterator[Value] = ("unseen" + "_" * n for n in count()) if is_text else count()
        return next(value for value in fresh if value not in self.known)

    def record(self) -> dict[str, Any]:
        """Return the domain as plain data."""
        key, listed = ("not_in", self.known - self.values) if UNSEEN in self.values else ("in", self.values)
        return {key: sorted(listed), "missing": self.missing}

    def text(self, name: str) -> str:
        negated = UNSEEN in self.values
        listed = self.known - self.values if negated else self.values
        if not listed:
            return f"{name} is not missing"
        if len(listed) == 1:
            return f"{name} {'!=' if negated else '='} {value_text(min(listed))}"
        return f"{name} {'not in' if negated else 'in'} {set_text(listed)}"


Domain = Interval | Choice


def divide(domain: Domain, split: Split) -> dict[int | None, Domain]:
    """Return the part of a domain that takes each child, by the routing rule, and under None what is blended."""
    test = split.test
    parts: dict[int | None, Any] = {}
    if domain.has_known:
        parts = {1: domain._replace(missing=False)} if type(test) is IsMissing else dict(domain.known_parts(test))
    if (strangers := parts.pop(None, None)) is not None:
        own = parts.get(split.unseen)
        parts[split.unseen] = strangers if own is None else own._replace(values=own.values | strangers.values)
    if domain.missing:
        own = parts.get(split.missing)
        parts[split.missing] = domain.only(None) if own is None else type(own)(*own[:-1], True)
    return parts


def domain_text(name: str, domain: Domain) -> str:
    """Write a domain as a condition.

    >>> domain_text("age", Interval(18, 65, closed=False, missing=True))
    '(18 < age <= 65 or missing)'
    """
    name = value_text(name)
    if not domain.has_known:
        return f"{name} is missing" if domain.missing else f"{name} has no possible value"
    return f"({domain.text(name)} or missing)" if domain.missing else domain.text(name)

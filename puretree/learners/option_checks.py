"""Checks on the options that several learners share."""

from collections.abc import Mapping
from math import ceil

from puretree.base.errors import OptionError, brief, listing
from puretree.base.limits import MAX_WEIGHT
from puretree.base.options import Check, amount, one_of, plain
from puretree.base.scalars import Value
from puretree.model.values import FrozenMap


def name_or_function(*names: str) -> Check:
    def check(name: str, value: object) -> None:
        if not callable(value) and value not in names:
            raise OptionError(f"{name} must be {listing(names)} or a function of a Counter, not {brief(value)}")

    return check


def rows_or_share(least: int) -> Check:
    def check(name: str, value: object) -> None:
        if not (type(value) is float and 0 < value <= 1) and not (type(value) is int and value >= least):
            raise OptionError(f"{name} must be at least {least} rows, or a share up to 1.0, not {brief(value)}")

    return check


def as_rows(limit: float, total: int) -> int:
    """Return a limit that is a count of rows, or a share of the `total`, as a count."""
    return limit if isinstance(limit, int) else ceil(limit * total)


def class_weights(value: Mapping[Value, float] | str | None) -> FrozenMap[Value, float] | str | None:
    if isinstance(value, Mapping):
        for label, factor in value.items():
            amount(most=MAX_WEIGHT)(f"class_weight[{label!r}]", factor)
        return FrozenMap((plain(label), plain(factor)) for label, factor in value.items())
    if value is not None and (not isinstance(value, str) or value != "balanced"):
        raise OptionError(f"class_weight must be None, 'balanced' or a mapping of labels, not {brief(value)}")
    return value


def directions(value: Mapping[str, int] | None) -> FrozenMap[str, int] | None:
    if value is None:
        return None
    if not isinstance(value, Mapping):
        raise OptionError(f"monotonic must map features to 1 or -1, such as {{'income': 1}}, not {brief(value)}")
    for name, direction in value.items():
        one_of(1, -1, 0)(f"monotonic[{name!r}]", direction)
    return FrozenMap((name, plain(direction)) for name, direction in value.items())

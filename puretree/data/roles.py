"""`Roles`: what the caller says of a table's columns, checked against their names."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from puretree.base.errors import DataError, OptionError, brief, listing
from puretree.base.scalars import Value
from puretree.data.frames import RawColumn, as_list, raw_column
from puretree.data.raw_table import RawTable, column_finder
from puretree.model.values import distinct

Orders = Mapping[str, Iterable[Value] | None] | Iterable[str] | None
"""Columns with their values in order. A bare name, or None for the values, means the declared or sorted order."""


class NoSuchColumn(DataError, OptionError):
    """An option names a column that the table lacks, so either may be at fault."""


class Roles(NamedTuple):
    target: str
    features: Sequence[str]
    """What is left for the rules to judge, with the columns in `kept`, which they may not leave out."""
    kept: Collection[str]
    categorical: Collection[str]
    numeric: Collection[str]
    ordered: Mapping[str, tuple[Value, ...] | None]
    weights: str | RawColumn | None
    groups: str | RawColumn | None


def name_list(names: Iterable[str], option: str) -> list[str]:
    """Return the texts that an option lists; a lone text counts as one."""
    found = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if not all(isinstance(name, str) for name in found):
        raise OptionError(f"{option} must list texts, such as column names, not {brief(names)}")
    return list(map(str, found))


def assign_roles(
    table: RawTable,
    *,
    target: str | None,
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    ordered: Orders = None,
    weights: object = None,
    groups: object = None,
) -> Roles:
    """Find the columns that the options name. The target is the last column with no other role, unless it is named."""
    find = column_finder(table.columns)

    def column(option: str, name: str) -> str:
        if (found := find(name)) is None:
            hint = "; to name several, repeat the option or give a list" if "," in name else ""
            raise NoSuchColumn(
                f"there is no column {name!r} (for {option}); there are {listing(table.columns, 40)}{hint}"
            )
        return found

    def columns(option: str, names: Iterable[str]) -> set[str]:
        if isinstance(names, tuple) and not names:
            return set()
        return {column(option, name) for name in name_list(names, option)}

    def for_each_row(option: str, given: object) -> str | RawColumn | None:
        if given is None or isinstance(given, str):
            return None if given is None else column(option, given)
        if len((found := raw_column(given, option)).cells) != table.size:
            raise DataError(f"there are {table.size} rows but {len(found.cells)} {option}")
        return found

    texts, numbers, ignored = (
        columns("categorical", categorical),
        columns("numeric", numeric),
        columns("ignore", ignore),
    )
    orders = {column("ordered", name): values for name, values in _orders(ordered).items()}
    if both := numbers & (texts | orders.keys()):
        raise OptionError(f"{listing(sorted(both))} cannot be numeric and also categorical or ordered")
    extras = {"weights": for_each_row("weights", weights), "groups": for_each_row("groups", groups)}
    taken = {role: name for role, name in extras.items() if isinstance(name, str)}
    free = [name for name in table.columns if name not in ignored and name not in taken.values()]
    [goal] = columns("target", [target]) if target is not None else (free or list(table.columns))[-1:]
    for (one, name), (other, same) in combinations({"target": goal, **taken}.items(), 2):
        if name == same:
            raise OptionError(f"{name!r} cannot be both the {one} and the {other}")
    return Roles(
        target=goal,
        features=[name for name in free if name != goal],
        kept=columns("keep", keep) | texts | numbers | orders.keys(),
        categorical=texts | orders.keys(),
        numeric=numbers,
        ordered=orders,
        weights=extras["weights"],
        groups=extras["groups"],
    )


def _orders(ordered: Orders) -> dict[str, tuple[Value, ...] | None]:
    if ordered is None:
        return {}
    if not isinstance(ordered, Mapping):
        return dict.fromkeys(name_list(ordered, "ordered"))
    return {name: _order(name, ordered[name]) for name in name_list(ordered, "ordered")}


def _order(name: str, values: Iterable[Value] | None) -> tuple[Value, ...] | None:
    if values is None:
        return None
    what = f"the values of {name!r} in ordered"
    try:
        listed = distinct(values if isinstance(values, str) else as_list(values, what), what)
    except DataError as error:
        raise OptionError(str(error)) from None
    if not listed:
        raise OptionError(f"{what} are none; list them, or give None for their sorted order")
    return listed

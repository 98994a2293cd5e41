"""The values that a cell or a label can take."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from numbers import Number
from typing import Any, Literal, TypeAlias, TypeVar

from puretree.model.errors import DataError, brief, listing

Value: TypeAlias = Any
"""A `str`, `bool`, `int` or `float`, or None for a missing cell. Which one depends on the column."""

Task = Literal["classification", "regression"]

TYPE_NAMES: Mapping[type, str] = {str: "text", bool: "booleans", int: "numbers", float: "numbers"}
_MISSING_MARKERS = frozenset({"NAType", "NaTType", "MaskedConstant"})  # Those of pandas and NumPy.

Key = TypeVar("Key")
Item = TypeVar("Item")


def scalar(value: object) -> Value:
    """Return Python's own text, boolean or number for a value, or None if it is missing.

    >>> scalar(float("nan")) is None
    True
    """
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, float):
        return float(value) + 0.0 if value == value else None  # Adding 0.0 turns -0.0 into 0.0.
    if isinstance(value, str):
        return str.__str__(value)
    if type(value).__name__ in _MISSING_MARKERS:
        return None
    foreign: Any = value
    numpy_kind = getattr(getattr(value, "dtype", None), "kind", None)
    if numpy_kind == "b" and foreign.ndim == 0:
        return bool(value)
    if isinstance(value, Number) and not isinstance(value, complex) and numpy_kind not in ("m", "c"):
        is_whole = hasattr(value, "__index__") or (
            numpy_kind is None and value == value and abs(foreign) != inf and foreign == int(foreign)
        )
        return int(foreign) if is_whole else scalar(float(foreign))
    raise DataError(f"{brief(value)} is a {type(value).__name__}; use text, a boolean, a number or None")


def known(value: object, what: str) -> Value:
    """Return a value that a tree can store: neither missing nor infinite."""
    try:
        plain = scalar(value)
    except DataError as error:
        raise DataError(f"{what}: {error}") from None
    if plain is None or plain in (inf, -inf):
        raise DataError(f"{what} cannot be {value!r}")
    return plain


def distinct(values: Iterable[object], what: str) -> tuple[Value, ...]:
    """Return storable values of one type, none of them twice, in the order given."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise DataError(f"{what} must be a collection of values, not {brief(values)}")
    found: tuple[Value, ...] = tuple(values)
    if not {str}.issuperset(map(type, found)):
        found = tuple(known(value, f"one of {what}") for value in found)
        if len({TYPE_NAMES[type(value)] for value in found}) > 1:
            raise DataError(f"{what} mix text, booleans and numbers: {listing(found)}")
    if len(set(found)) < len(found):
        raise DataError(f"{what} hold a value twice: {listing(found)}")
    return tuple(sorted(found)) if isinstance(values, set | frozenset) else found


def tidy(amount: float) -> float:
    """Return a whole amount as an int, so that a weight of 2.0 is stored as two rows are."""
    return int(amount) if abs(amount) < 2**53 and amount == int(amount) else amount


class FrozenMap(Mapping[Key, Item]):
    """A mapping that cannot change, and so can be hashed."""

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[Key, Item] | Iterable[tuple[Key, Item]] = ()) -> None:
        self._items = dict(items)

    def __getitem__(self, key: Key) -> Item:
        return self._items[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def get(self, key: Key, default: Any = None) -> Any:
        return self._items.get(key, default)

    def items(self) -> Any:
        return self._items.items()

    def values(self) -> Any:
        return self._items.values()

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._items,)


class Counts(FrozenMap[Value, float]):
    """The weight of each label. As in a `Counter`, an absent label weighs 0.

    >>> Counts({"go": 3})["stay"]
    0
    """

    __slots__ = ()

    def __getitem__(self, label: Value) -> float:
        return self._items.get(label, 0)

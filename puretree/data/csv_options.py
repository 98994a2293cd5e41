"""How a CSV file is written."""

from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

from puretree.data.build import name_list
from puretree.model.errors import OptionError, brief
from puretree.model.options import one_of, option, whole


def _line_numbers(numbers: Iterable[int]) -> frozenset[int]:
    if not isinstance(numbers, Iterable):
        raise OptionError(f"skip_lines must list line numbers, such as [1, 2], not {brief(numbers)}")
    listed = list(numbers)
    for number in listed:
        whole(1)("each of skip_lines", number)
    return frozenset(listed)


def _markers(markers: Iterable[str] | None) -> frozenset[str] | None:
    return None if markers is None else frozenset(marker.strip() for marker in name_list(markers, "missing"))


def _delimiter(name: str, value: Any) -> None:
    if value is not None and not (isinstance(value, str) and len(value) == 1 and value not in '"\r\n\0'):
        raise OptionError(f"{name} must be one character, and not a quote or line end, not {brief(value)}")


@frozen(kw_only=True)
class CsvOptions:
    """The options of `read_csv` that hold for any file. Where one is None, a doubtful file is refused."""

    encoding: str = "utf-8"
    delimiter: str | None = option(None, _delimiter)
    header: bool | None = option(None, one_of(None, True, False))
    footer: bool | None = option(None, one_of(None, True, False))
    skip_lines: frozenset[int] = field(default=frozenset(), converter=_line_numbers)
    decimal: str | None = option(None, one_of(None, ".", ","))
    thousands: str | None = option(None, one_of(None, ",", ".", " ", "'"))
    missing: frozenset[str] | None = field(default=None, converter=_markers)
    fold_case: bool | None = option(None, one_of(None, True, False))

    def __attrs_post_init__(self) -> None:
        if self.decimal and self.decimal == self.thousands:
            raise OptionError(f"decimal and thousands cannot both be {self.decimal!r}")

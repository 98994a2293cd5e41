"""`Batch`: some rows of a file that is read for a model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from puretree.base.errors import listing
from puretree.base.scalars import Value
from puretree.data.raw_table import column_finder
from puretree.data.roles import NoSuchColumn
from puretree.data.table import Dataset


class Batch(NamedTuple):
    """The rows as the model's `Dataset`, and the columns that were asked for as they stand in the file."""

    data: Dataset
    copied: Mapping[str, Sequence[Value]]


def columns_to_copy(names: Collection[str], wanted: Iterable[str]) -> list[str]:
    """Return the file's own name for each column that is to be copied."""
    find, found = column_finder(names), []
    for name in wanted:
        if (own := find(name)) is None:
            raise NoSuchColumn(f"there is no column {name!r} (for --copy); there are {listing(names, 40)}")
        found.append(own)
    return found

"""The ways to part a column's categories in two, in the order that settles their ties."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from puretree.base.scalars import Value
from puretree.learners.search.table import Rows
from puretree.learners.search.targets import Target


def partings(groups: Mapping[Value, Rows], target: Target) -> Iterator[tuple[list[Value], list[Value]]]:
    """Yield the left and the right values of each parting. `groups` has each value's rows, and None's last.

    A few categories are parted in every way. More would take too long, so they are ranked, and cut like numbers.
    Each side gets at least one category, and the left side the first.
    """
    values, count = list(groups), len(groups) - (None in groups)
    # A parting is held as a binary number, with a 1 for each value on the left; the first value is the lowest bit.
    categories, everything = (1 << count) - 1, (1 << len(values)) - 1
    if count <= target.most_exact_categories:
        lefts = set(range(1, everything, 2))
    else:
        orders = target.rankings(list(groups.values()))
        prefixes = [prefix for order in orders for prefix in accumulate(1 << at for at in order[:-1])]
        lefts = {prefix if prefix & 1 else everything - prefix for prefix in prefixes}
    for left in sorted(lefts, key=lambda left: (left & categories, left)):
        if left & categories != categories:
            on_the_left = [left >> at & 1 for at in range(len(values))]
            yield (
                [v for v, bit in zip(values, on_the_left) if bit],
                [v for v, bit in zip(values, on_the_left) if not bit],
            )

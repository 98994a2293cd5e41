"""Count for all few-valued columns at once, by adding big integers.

A lane is a run of bytes inside one big integer, used as a counter. Each row is one integer with a lane for each test:
1 if the row goes left. The sum of a class's
rows then holds that class's left count for every test, exactly, since a lane is wide enough for the whole table.
A node's sums are those of its parent less those of its sibling, so only the smaller child is ever added up.

Lanes with the same counts have the same gain, so each distinct set of counts is scored once. Lanes stand in tie
order, so a lane can only win if it beats every lane before it.
"""

import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from math import inf
from typing import Any, NamedTuple, TypeAlias

from puretree.base.scalars import Value
from puretree.data.table import pick
from puretree.learners.search.sample import Problem
from puretree.learners.search.table import Rows
from puretree.learners.search.targets import Totals
from puretree.learners.search.tuned.gains import Entropy, Gini
from puretree.learners.search.tuned.race import Race
from puretree.learners.search.tuned.subsets import enter_subset, search_counts

MOST_NUMBERS = 24
MOST_CATEGORIES = 64
MOST_TESTED_CATEGORIES = 4  # Up to here every subset, or its complement, has a lane.
MOST_BYTES = 200_000_000

Key: TypeAlias = Any
"""A lane's count of each class: as a tuple, or as the digits of one integer."""

Decode = Callable[[list[Key]], Iterable[Sequence[int]]]

Packed = Mapping[int, int]
"""The sum of each class's rows."""


class Span(NamedTuple):
    """A column's lanes, each given by the bits of the `values` that it counts.

    A number has a lane for each `x <= value`. A category has one for each value, and then perhaps for pairs.
    """

    column: int
    first: int
    values: Sequence[Value]
    members: Sequence[int]
    missing: int
    """The bit that stands for a category's missing values, or 0 for a number."""


class Lanes:
    """The first `tests` lanes cover all candidates of their columns; `wide` columns only have their counts.

    One more lane, the last, counts every row.
    """

    def __init__(self, problem: Problem, labels: Sequence[int], gappy: Sequence[bool]) -> None:
        self.labels, count = labels, problem.n_rows
        self.code = next(code for code in "HIQ" if count < 256 ** array(code).itemsize)
        width = array(self.code).itemsize
        self.owners: list[Span] = []
        self.wide: list[Span] = []
        patterns: list[Iterable[bytes]] = []
        for is_wide, column, values, members in sorted(_layouts(problem, gappy)):
            if (len(self.owners) + len(members)) * width * count > MOST_BYTES:
                continue
            codes = problem.table.codes[column]
            span = Span(column, len(self.owners), values, members, 1 << codes[None] if codes else 0)
            self.owners += [span] * len(members)
            if is_wide:
                self.wide.append(span)
            pattern = {
                value: array(self.code, [bits >> at & 1 for bits in members]).tobytes()
                for at, value in enumerate(values)
            }
            patterns.append(pick(pattern, problem.table.columns[column]))
        self.tests = self.wide[0].first if self.wide else len(self.owners)
        self.size, self.capacity = (len(self.owners) + 1) * width, 256**width
        self._last_lane = 8 * (self.size - width) if sys.byteorder == "little" else 0
        if patterns:
            patterns.append(repeat(array(self.code, [1]).tobytes()))
        self.rows = list(map(int.from_bytes, map(b"".join, zip(*patterns)), repeat(sys.byteorder)))

    def pack(self, rows: Rows, totals: Totals) -> Packed:
        """Add up some of the rows of a node that has these totals."""
        labels, packed = self.labels, self.rows
        sums = [0] * (totals[-1][0] + 1)  # A list is quicker to add into.
        for row in rows:
            sums[labels[row]] += packed[row]
        return {label: sums[label] for label, _ in totals}

    def totals(self, packed: Packed) -> Totals:
        shift, mask = self._last_lane, self.capacity - 1
        return tuple([(label, lanes >> shift & mask) for label, lanes in packed.items() if lanes])

    def unpack(self, packed: Packed, totals: Totals) -> tuple[list[Key], Key, Decode]:
        """Return a key for each lane, the key of an empty lane, and a function from keys to counts by class.

        Where they fit a lane, a key holds all the counts as the digits of one number, which is quick to hash.
        """
        places, capacity, merged = [], 1, 0
        for label, count in reversed(totals):
            places.append((capacity, count + 1))
            merged += packed[label] * capacity
            capacity *= count + 1
            if capacity > self.capacity:
                return (list(zip(*[self._lanes(packed[label]) for label, _ in totals])), (0,) * len(totals), iter)
        places.reverse()
        keys = self._lanes(merged).tolist()
        if len(totals) == 2:
            return keys, 0, lambda some: map(divmod, some, repeat(places[0][0]))
        return keys, 0, lambda some: zip(*[[key // place % base for key in some] for place, base in places])

    def _lanes(self, packed: int) -> "array[int]":
        return array(self.code, packed.to_bytes(self.size, sys.byteorder))


def _layouts(problem: Problem, gappy: Sequence[bool]) -> Iterator[tuple[bool, int, list[Value], list[int]]]:
    """Yield for each column that suits: whether it is wide, its number, its values, and each lane's members."""
    for column, (feature, cells) in enumerate(zip(problem.table.features, problem.table.columns)):
        if not problem.table.is_number[column]:
            values = [*feature.values, None] if gappy[column] else list(feature.values)
            if len(values) <= MOST_CATEGORIES:
                pairs = [0b0011, 0b0101, 0b1001] if len(values) == MOST_TESTED_CATEGORIES else []
                singles = [1 << at for at in range(len(values))]
                yield len(values) > MOST_TESTED_CATEGORIES, column, values, singles + pairs
        elif not gappy[column] and column not in problem.directions and (found := few_values(cells, MOST_NUMBERS)):
            yield False, column, found, [(2 << at) - 1 for at in range(len(found))]


def few_values(cells: Sequence[Value], most: int) -> list[Value]:
    """Return a column's values in order, or none if they are over `most`, as the first cells usually show."""
    return sorted(found) if len(set(cells[:200])) <= most and len(found := set(cells)) <= most else []


def search_lanes(
    lanes: Lanes, packed: Packed, totals: Totals, race: Race, measure: Gini | Entropy, min_rows: int
) -> None:
    """Enter the best candidates of all columns that have lanes."""
    keys, empty, decode = lanes.unpack(packed, totals)
    counts = tuple([count for _, count in totals])
    distinct = set(keys[: lanes.tests] if lanes.wide else keys)
    best = {}
    if len(counts) == 2 and min_rows <= min(counts):  # Nothing beats or ties a lane with just one of two classes.
        perfect = (counts[1], keys[-1] - counts[1]) if empty == 0 else ((0, counts[1]), (counts[0], 0))
        best = dict.fromkeys(distinct.intersection(perfect), race.ceiling)
    best = best or _best_keys(list(distinct), decode, counts, measure, min_rows, race.tolerance)
    leader = -inf
    for lane in sorted(map(keys.index, best)):
        if (gain := best[keys[lane]]) <= leader:
            continue
        leader = gain
        column, first, values, members, missing = lanes.owners[lane]
        own = keys[first : first + len(members)]
        if missing:
            present = 0
            for bit, key in zip(members, own[: len(values)]):
                if key != empty:
                    present += bit
            for bits, key in zip(members, own):
                if key in best:
                    enter_subset(race, column, bits & present, present, missing, best[key])
        else:
            at = lane - first
            race.enter(column, values[at], 0, values[at + own.count(own[at])], leader)
    for column, first, _, members, missing in lanes.wide:
        if column < race.settled:
            own = keys[first : first + len(members)]
            if len(filled := [code for code, key in enumerate(own) if key != empty]) > 1:
                vectors = decode([key for key in own if key != empty])
                table = [(code, sum(vector), vector) for code, vector in zip(filled, vectors)]
                search_counts(race, column, missing, table, counts, measure, min_rows)


def _best_keys(
    keys: list[Key], decode: Decode, counts: tuple[int, ...], measure: Gini | Entropy, min_rows: int, tolerance: float
) -> dict[Key, float]:
    size = sum(counts)
    most = size - min_rows
    if len(counts) == 2:
        two = measure.gain_of_two(counts[0], size)
        scores = [two(a, a + b) if min_rows <= a + b <= most else -inf for a, b in decode(keys)]
    else:
        gain = measure.gain(counts)
        scores = [gain(left) if min_rows <= sum(left) <= most else -inf for left in decode(keys)]
    floor = max([-1.0, *scores]) - tolerance
    return {key: score for key, score in zip(keys, scores) if score >= floor}

"""Count for all few-valued columns at once, by adding big integers.

A lane is a run of bytes inside one big integer, used as a counter. Each row is one integer with a lane for each test,
which holds 1 if the row goes left. The sum of a class's rows then holds that class's left count for every test.
A row's lanes are one byte wide, so rows are added 255 at a time and moved to lanes wide enough for the whole table.
A node's sums are those of its parent less those of its sibling, so only the smaller child is ever added up.

Lanes with the same counts have the same gain, so each distinct set of counts is scored once. Lanes stand in tie
order, so a lane can only win if it beats every lane before it.
"""

import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from math import inf
from struct import Struct
from typing import Any, NamedTuple, TypeAlias

from puretree.base.scalars import Value
from puretree.data.table import pick
from puretree.learners.search.sample import Problem
from puretree.learners.search.table import Rows
from puretree.learners.search.targets import Totals
from puretree.learners.search.tuned.gains import Entropy, Gini
from puretree.learners.search.tuned.race import Race
from puretree.learners.search.tuned.subsets import enter_subset, search_counts, search_ranked

MOST_NUMBERS = 24
MOST_NUMBERS_FOR_TWO = 48  # Lanes are cheaper to score for two classes.
MOST_CATEGORIES = 64
MOST_TESTED_CATEGORIES = 4  # Up to here every subset, or its complement, has a lane.
FULL_BYTE = 255
MOST_BYTES = 200_000_000

Key: TypeAlias = Any
"""A lane's count of each class: as the digits of one integer, as bytes, or as a tuple."""

Decode = Callable[[Iterable[Key]], Iterable[Sequence[int]]]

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
            if (len(self.owners) + len(members)) * count > MOST_BYTES:
                continue
            codes = problem.table.codes[column]
            span = Span(column, len(self.owners), values, members, 1 << codes[None] if codes else 0)
            self.owners += [span] * len(members)
            if is_wide:
                self.wide.append(span)
            pattern = {value: bytes([bits >> at & 1 for bits in members]) for at, value in enumerate(values)}
            patterns.append(pick(pattern, problem.table.columns[column]))
        self.tests = self.wide[0].first if self.wide else len(self.owners)
        self.count, self.width = len(self.owners) + 1, width
        joined = map(b"".join, zip(*patterns, repeat(b"\1", count))) if patterns else ()
        self.rows = [int.from_bytes(row, "little") for row in joined]
        self._cutters: dict[int, Struct] = {}

    def pack(self, rows: Rows, totals: Totals) -> Packed:
        """Add up some of the rows of a node that has these totals."""
        labels, packed, count, width = self.labels, self.rows, self.count, self.width
        members: dict[int, list[int]] = {label: [] for label, _ in totals}
        for row in rows:
            members[labels[row]].append(packed[row])
        sums, wide = {}, bytearray(count * width)
        for label, own in members.items():
            total = 0
            while own:
                wide[::width] = sum(own[-FULL_BYTE:]).to_bytes(count, "little")
                total += int.from_bytes(wide, "little")
                del own[-FULL_BYTE:]
            sums[label] = total
        return sums

    def totals(self, packed: Packed) -> Totals:
        shift = 8 * self.width * (self.count - 1)
        return tuple([(label, lanes >> shift) for label, lanes in packed.items() if lanes])

    def unpack(self, packed: Packed, totals: Totals) -> tuple[Sequence[Key], Key, Decode]:
        """Return a key for each lane, the key of an empty lane, and a function from keys to counts by class.

        A key takes the form that is quickest to make and to hash, of those that can hold the counts.
        """
        classes, size = len(totals), self.count * self.width
        if classes == 2:
            (one, ones), (other, others) = totals
            base = others + 1
            if (ones + 1) * base <= 256**self.width:
                merged = self._lanes(packed[one] * base + packed[other])
                return merged.tolist(), 0, lambda some: map(divmod, some, repeat(base))
        if max([count for _, count in totals]) > FULL_BYTE:
            return list(zip(*[self._lanes(packed[label]) for label, _ in totals])), (0,) * classes, iter
        keys = bytearray(self.count * classes)
        for at, (label, _) in enumerate(totals):
            keys[at::classes] = packed[label].to_bytes(size, "little")[:: self.width]
        if classes not in self._cutters:
            self._cutters[classes] = Struct(f"{classes}s" * self.count)
        return self._cutters[classes].unpack(keys), bytes(classes), iter

    def _lanes(self, packed: int) -> "array[int]":
        lanes = array(self.code, packed.to_bytes(self.count * self.width, "little"))
        if sys.byteorder == "big":
            lanes.byteswap()
        return lanes


def _layouts(problem: Problem, gappy: Sequence[bool]) -> Iterator[tuple[bool, int, list[Value], list[int]]]:
    """Yield for each column that suits: whether it is wide, its number, its values, and each lane's members."""
    most = MOST_NUMBERS_FOR_TWO if len(problem.target.classes) == 2 else MOST_NUMBERS
    for column, (feature, cells) in enumerate(zip(problem.table.features, problem.table.columns)):
        if not problem.table.is_number[column]:
            values = [*feature.values, None] if gappy[column] else list(feature.values)
            if len(values) <= MOST_CATEGORIES:
                pairs = [0b0011, 0b0101, 0b1001] if len(values) == MOST_TESTED_CATEGORIES else []
                singles = [1 << at for at in range(len(values))]
                yield len(values) > MOST_TESTED_CATEGORIES, column, values, singles + pairs
        elif not gappy[column] and column not in problem.directions and (found := few_values(cells, most)):
            yield False, column, found, [(2 << at) - 1 for at in range(len(found))]


def few_values(cells: Sequence[Value], most: int) -> list[Value]:
    """Return a column's values in order, or none if they are over `most`, as the first cells usually show."""
    found: set[Value] = set()
    for start, stop in (0, 2 * most), (2 * most, 20 * most), (20 * most, None):
        found.update(cells[start:stop])
        if len(found) > most:
            return []
    return sorted(found)


def search_lanes(
    lanes: Lanes, packed: Packed, totals: Totals, race: Race, measure: Gini | Entropy, min_rows: int
) -> None:
    """Enter the best candidates of all columns that have lanes."""
    keys, empty, decode = lanes.unpack(packed, totals)
    counts = tuple([count for _, count in totals])
    distinct = set(keys[: lanes.tests] if lanes.wide else keys)
    best: dict[Key, float] = {}
    if empty == 0 and min_rows <= min(counts):  # Nothing beats or ties a lane with just one of two classes.
        best = dict.fromkeys(distinct.intersection((counts[1], keys[-1] - counts[1])), race.ceiling)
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
    if lanes.wide:
        _search_wide(lanes.wide, keys, empty, decode, counts, race, measure, min_rows)


def _search_wide(
    spans: Sequence[Span],
    keys: Sequence[Key],
    empty: Key,
    decode: Decode,
    counts: tuple[int, ...],
    race: Race,
    measure: Gini | Entropy,
    min_rows: int,
) -> None:
    """Search the subsets of the columns whose lanes only count each value."""
    two = measure.gain_of_two(counts[0], sum(counts)) if len(counts) == 2 and min_rows == 1 else None
    for column, first, _, members, missing in spans:
        if column < race.settled:
            own = keys[first : first + len(members)]
            filled = [code for code, key in enumerate(own) if key != empty]
            if len(filled) < 2:
                continue
            vectors = zip(filled, decode(map(own.__getitem__, filled)))
            if two:
                ranked = [(a / (a + b), code, a, a + b) for code, (a, b) in vectors]
                search_ranked(race, column, missing, ranked, two)
            else:
                table = [(code, sum(vector), vector) for code, vector in vectors]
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
        scores = measure.gains(counts, decode(keys), min_rows)
    floor = max([-1.0, *scores]) - tolerance
    return {key: score for key, score in zip(keys, scores) if score >= floor}

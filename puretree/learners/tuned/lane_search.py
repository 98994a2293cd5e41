"""Search the columns that have lanes.

Lanes with the same counts have the same gain, so each distinct set of counts is scored once. Lanes stand in tie
order, so a lane can only win if it beats every lane before it.
"""

from collections.abc import Callable, Iterable
from math import inf
from typing import Any

from puretree.learners.search import Sample
from puretree.learners.tuned.gains import Entropy, Gini
from puretree.learners.tuned.lanes import Lanes
from puretree.learners.tuned.race import Race
from puretree.learners.tuned.subsets import enter_subset, search_counts


def search_lanes(
    lanes: Lanes, sample: Sample, counts: tuple[int, ...], race: Race, measure: Gini | Entropy, min_rows: int
) -> None:
    """Enter the best candidates of all columns that have lanes."""
    keys, empty, decode = lanes.unpack(sample.notes.packed, sample.totals)
    distinct = set(keys[: lanes.tests] if lanes.wide else keys)
    best = {}
    if len(counts) == 2 and min_rows <= min(counts):  # Nothing beats or ties a lane with just one of two classes.
        perfect = (counts[1], keys[-1] - counts[1]) if empty == 0 else ((0, counts[1]), (counts[0], 0))
        best = dict.fromkeys(distinct.intersection(perfect), race.ceiling)
    best = best or _best_keys(list(distinct), decode, counts, measure, min_rows, race.tolerance)
    leader = -inf
    for lane in sorted(map(keys.index, best)):
        if best[keys[lane]] <= leader:
            continue
        leader = best[keys[lane]]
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
    keys: list[Any],
    decode: Callable[[list[Any]], Iterable[Any]],
    counts: tuple[int, ...],
    measure: Gini | Entropy,
    min_rows: int,
    tolerance: float,
) -> dict[Any, float]:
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

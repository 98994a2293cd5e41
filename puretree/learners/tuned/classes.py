"""The tuned search for classes: pick the cheapest exact method for each kind of column and size of node."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import Any

from puretree.learners.candidates import Candidate, rounding
from puretree.learners.impurity import gini
from puretree.learners.problem import ClassProblem, Rows
from puretree.learners.search import Sample
from puretree.learners.tuned.base import Line, Notes, TunedSearch
from puretree.learners.tuned.gains import Entropy, Gini
from puretree.learners.tuned.halving import Counted, halve_many, halve_two
from puretree.learners.tuned.lanes import Lanes
from puretree.learners.tuned.race import Race
from puretree.learners.tuned.scan import scan_entropy, scan_gini
from puretree.learners.tuned.subsets import search_all, search_ranked

SCAN_TWO_UP_TO = 24
SCAN_UP_TO_PER_CLASS = 60
MOST_WEIGHTED_HALVING_CLASSES = 4
MOST_LANE_CLASSES = 100
UNIT_BITS = 400  # Squares of larger sums would not fit a float.


class ClassSearch(TunedSearch):
    """For Gini and entropy. `by_column` says that columns will only be searched one at a time."""

    def __init__(self, problem: ClassProblem, min_rows: int = 1, *, by_column: bool = False) -> None:
        super().__init__(problem, min_rows)
        self.labels, self.weighted = problem.labels, problem.weighted
        self.measure = (Gini if problem.criterion is gini else Entropy)(len(problem.rows), self.weighted)
        self.shift = max(sum(problem.units).bit_length() - UNIT_BITS, 0)
        self.units = [(unit >> self.shift) or 1 for unit in problem.units] if self.shift else problem.units
        suits_lanes = not (self.weighted or by_column) and len(problem.classes) <= MOST_LANE_CLASSES
        lanes = Lanes(problem, self.gappy) if suits_lanes else None
        self.lanes = lanes if lanes and lanes.owners else None

    def root(self) -> Sample:
        sample = super().root()
        if self.lanes:
            notes = self.first_notes(span.column for span in self.lanes.owners)
            sample.notes = notes._replace(packed=self.lanes.pack(sample.rows))
        else:
            sample.notes = self.first_notes()
        return sample

    def divide(self, sample: Sample, candidate: Candidate, last: bool = False) -> Sequence[Sample]:
        children = super().divide(sample, candidate, last)
        if self.lanes and not last:
            small, large = children if len(children[0].rows) < len(children[1].rows) else children[::-1]
            if len(small.totals) > 1 or len(large.totals) > 1:
                whole, part = sample.notes.packed, self.lanes.pack(small.rows)
                rest = {
                    label: whole[label] - part[label] if label in part else whole[label]
                    for label, _ in large.totals
                }
                small.notes, large.notes = Notes(*small.notes[:3], part), Notes(*large.notes[:3], rest)
        return children

    def run(self, sample: Sample, numbers: Sequence[int], categories: Sequence[int], alone: bool) -> Race:
        totals = dict(sample.totals)
        if self.shift:
            totals = dict.fromkeys(totals, 0)
            for row in sample.rows:
                totals[self.labels[row]] += self.units[row]
        counts = tuple(totals.values())
        total = sum(counts)
        ceiling = self.measure.cost(total)(counts) if self.shift else total * (sample.leaf.impurity or 0)
        race = Race(ceiling, total * rounding(sample.leaf))
        if self.lanes and not alone:
            self._search_lanes(self.lanes, sample, list(totals), counts, race)
        for column in categories:
            if column < race.settled:
                self._search_category(sample.rows, column, totals, race)
        if numbers:
            self._search_numbers(self.lines(sample, numbers, race), len(sample.rows), totals, race)
        return race

    def _search_numbers(self, lines: Iterable[Line], size: int, totals: dict[int, int], race: Race) -> None:
        measure, classes = self.measure, len(totals)
        countable = classes <= MOST_WEIGHTED_HALVING_CLASSES if self.weighted else max(totals) < 256
        if countable and classes == 2 and size > SCAN_TWO_UP_TO:
            (label, first), (_, second) = totals.items()
            halve_two(self._counted(lines, [label]), label, measure.gain_of_two(first, first + second), race)
        elif countable and size > SCAN_UP_TO_PER_CLASS * classes:
            labels, counts = list(totals), list(totals.values())
            halve_many(self._counted(lines, labels), labels, counts, measure.cost(sum(counts)), race)
        elif isinstance(measure, Gini):
            scan_gini(lines, self.labels, self.units, totals, race)
        else:
            scan_entropy(lines, self.labels, self.units, totals, race, measure.terms(sum(totals.values())))

    def _counted(self, lines: Iterable[Line], wanted: Sequence[int]) -> Counted:
        for line in lines:
            gather = itemgetter(*line[2])
            labels = gather(self.labels)
            if not self.weighted:
                yield line, bytes(labels).count, range(len(labels) + 1)
                continue
            units = gather(self.units)
            sums = {
                label: list(
                    accumulate([unit if c == label else 0 for c, unit in zip(labels, units)], initial=0)
                )
                for label in wanted
            }
            yield line, partial(_between, sums), list(accumulate(units, initial=0))

    def _search_category(self, rows: Rows, column: int, totals: dict[int, int], race: Race) -> None:
        cells, labels, units = self.keys[column], self.labels, self.units
        found: dict[Any, dict[int, int]] = {}
        for row in rows:
            if (sums := found.get(cells[row])) is None:
                sums = found[cells[row]] = dict.fromkeys(totals, 0)
            sums[labels[row]] += units[row]
        codes = self.problem.codes[column]
        sizes = Counter(map(cells.__getitem__, rows)) if self.min_rows > 1 else dict.fromkeys(found, 1)
        table = sorted(
            (1 << codes[value], sizes[value], tuple(sums.values())) for value, sums in found.items()
        )
        self._search_table(column, table, tuple(totals.values()), race)

    def _search_table(self, column: int, table: list[Any], counts: Sequence[int], race: Race) -> None:
        missing = 1 << len(self.problem.features[column].values)
        if len(table) < 2:
            return
        if len(counts) == 2 and self.min_rows == 1:
            ranked = [(ones / (ones + zeros), bit, ones, ones + zeros) for bit, _, (ones, zeros) in table]
            search_ranked(race, column, missing, ranked, self.measure.gain_of_two(counts[0], sum(counts)))
        else:
            search_all(race, column, missing, table, self.measure.gain(counts), self.min_rows)

    def _search_lanes(
        self, lanes: Lanes, sample: Sample, labels: list[int], counts: tuple[int, ...], race: Race
    ) -> None:
        """Score each distinct set of left counts once; of the lanes that share the best, the first wins."""
        vectors = list(zip(*lanes.counts(sample.notes.packed, labels)))
        fewest, most = self.min_rows, len(sample.rows) - self.min_rows
        distinct = set(vectors[: lanes.tests] if lanes.wide else vectors)
        if len(counts) == 2:
            two = self.measure.gain_of_two(counts[0], len(sample.rows))
            scored = [(two(a, a + b), (a, b)) for a, b in distinct if fewest <= a + b <= most]
        else:
            gain = self.measure.gain(counts)
            scored = [(gain(left), left) for left in distinct if fewest <= sum(left) <= most]
        floor = max(scored)[0] - race.tolerance if scored else 0
        categories = {}
        for lane, score in sorted((vectors.index(left), score) for score, left in scored if score >= floor):
            column, first, values = span = lanes.owners[lane]
            if self.problem.codes[column]:
                categories[column] = span
            else:
                after = lane + 1
                while vectors[after] == vectors[lane]:
                    after += 1
                race.enter(column, values[lane - first], 0, values[after - first], score)
        for column, first, values in (*categories.values(), *lanes.wide):
            if column < race.settled:
                present = enumerate(vectors[first : first + len(values)])
                self._search_table(
                    column, [(1 << at, n, v) for at, v in present if (n := sum(v))], counts, race
                )


def _between(sums: dict[int, list[int]], label: int, low: int, high: int) -> int:
    return sums[label][high] - sums[label][low]

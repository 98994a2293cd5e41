"""The tuned search for classes: pick the cheapest exact method for each kind of column and size of node."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import Any

from puretree.learners.impurity import gini
from puretree.learners.search.candidates import rounding
from puretree.learners.search.problem import ClassProblem, Rows
from puretree.learners.search.sample import Sample
from puretree.learners.search.tuned.base import Line, Notes, TunedSearch
from puretree.learners.search.tuned.gains import Entropy, Gini
from puretree.learners.search.tuned.halving import Counted, halve_many, halve_two
from puretree.learners.search.tuned.lanes import Lanes, search_lanes
from puretree.learners.search.tuned.orders import MOST_TAGS
from puretree.learners.search.tuned.race import Race
from puretree.learners.search.tuned.scan import scan_entropy, scan_gini
from puretree.learners.search.tuned.subsets import search_counts

SCAN_UP_TO_PER_CLASS = 60
MOST_WEIGHTED_HALVING_CLASSES = 4
MOST_LANE_CLASSES = 100
UNIT_BITS = 400  # Squares of larger sums would not fit a float.


class ClassSearch(TunedSearch):
    """For Gini and entropy. Lanes search all their columns at once, so they do not suit every caller."""

    def __init__(self, problem: ClassProblem, min_rows: int = 1, *, use_lanes: bool = True) -> None:
        self.tagged = len(problem.classes) <= MOST_TAGS
        super().__init__(problem, min_rows, problem.labels if self.tagged else bytes(len(problem.labels)))
        self.labels, self.weighted = problem.labels, problem.weighted
        self.measure = (Gini if problem.criterion is gini else Entropy)(len(problem.rows), self.weighted)
        self.shift = max(sum(problem.units).bit_length() - UNIT_BITS, 0)
        self.units = [(unit >> self.shift) or 1 for unit in problem.units] if self.shift else problem.units
        self._positions = [*problem.rows, len(problem.rows)]  # A list is indexed faster than a range.
        suits_lanes = use_lanes and not self.weighted and len(problem.classes) <= MOST_LANE_CLASSES
        lanes = Lanes(problem, self.gappy) if suits_lanes else None
        self.lanes = lanes if lanes and lanes.owners else None

    def root(self) -> Sample:
        sample = super().root()
        if self.lanes:
            laned = {span.column for span in self.lanes.owners}
            numbers, categories = ([c for c in columns if c not in laned] for columns in self.first_notes[:2])
            sample.notes = Notes(numbers, categories, None, self.lanes.pack(sample.rows, sample.totals))
        return sample

    def halves(self, sample: Sample, small: Rows, large: Rows, last: bool) -> tuple[Sample, Sample]:
        if last or not (lanes := self.lanes):
            return super().halves(sample, small, large, last)
        whole, part = sample.notes.packed, lanes.pack(small, sample.totals)
        rest = {label: whole[label] - taken if taken else whole[label] for label, taken in part.items()}
        ours, theirs, leaf = lanes.totals(part), lanes.totals(rest), self.problem.leaf
        few, many = Sample(small, ours, leaf(ours)), Sample(large, theirs, leaf(theirs))
        if len(ours) > 1 or len(theirs) > 1:
            self.pass_notes(sample, few, many, part, rest)
        else:
            few.notes = many.notes = self.first_notes
        return few, many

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
            search_lanes(self.lanes, sample, counts, race, self.measure, self.min_rows)
        for column in categories:
            if column < race.settled:
                self.search_category(sample.rows, column, totals, race)
        if numbers:
            self._search_numbers(self.lines(sample, numbers, race), len(sample.rows), totals, race)
        return race

    def _search_numbers(self, lines: Iterable[Line], size: int, totals: dict[int, int], race: Race) -> None:
        measure, classes = self.measure, len(totals)
        countable = classes <= MOST_WEIGHTED_HALVING_CLASSES if self.weighted else self.tagged
        if countable and classes == 2 and size > self.few_rows:
            (label, first), (_, second) = totals.items()
            halve_two(self._counted(lines, [label]), label, measure.gain_of_two(first, first + second), race)
        elif countable and size > classes * max(SCAN_UP_TO_PER_CLASS, 8 * classes):
            labels, counts = list(totals), list(totals.values())
            halve_many(self._counted(lines, labels), labels, counts, measure.cost(sum(counts)), race)
        elif isinstance(measure, Gini):
            scan_gini(lines, self.labels, self.units, totals, race)
        else:
            scan_entropy(lines, self.labels, self.units, totals, race, measure.terms(sum(totals.values())))

    def _counted(self, lines: Iterable[Line], wanted: Sequence[int]) -> Counted:
        for line in lines:
            if not self.weighted:
                yield line, line[6].count, self._positions
                continue
            gather = itemgetter(*line[2])
            labels, units = gather(self.labels), gather(self.units)
            sums = {
                label: list(accumulate([unit if c == label else 0 for c, unit in zip(labels, units)], initial=0))
                for label in wanted
            }
            yield line, partial(_between, sums), list(accumulate(units, initial=0))

    def search_category(self, rows: Rows, column: int, totals: dict[int, int], race: Race) -> None:
        cells, labels, units = self.keys[column], self.labels, self.units
        found: dict[Any, dict[int, int]] = {}
        for row in rows:
            if (sums := found.get(cells[row])) is None:
                sums = found[cells[row]] = dict.fromkeys(totals, 0)
            sums[labels[row]] += units[row]
        codes = self.problem.codes[column]
        sizes = Counter(map(cells.__getitem__, rows)) if self.min_rows > 1 else dict.fromkeys(found, 1)
        table = sorted((codes[value], sizes[value], tuple(sums.values())) for value, sums in found.items())
        missing = 1 << codes[None]
        search_counts(race, column, missing, table, tuple(totals.values()), self.measure, self.min_rows)


def _between(sums: dict[int, list[int]], label: int, low: int, high: int) -> int:
    return sums[label][high] - sums[label][low]

"""The tuned search for a numeric target, by squared error."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import isqrt
from typing import Any

from puretree.learners.search.candidates import TIE
from puretree.learners.search.problem import NumberProblem, Rows
from puretree.learners.search.sample import Sample, Search
from puretree.learners.search.tuned.base import Notes, TunedSearch
from puretree.learners.search.tuned.blocks import ideal_gain, scan_sums, search_blocks
from puretree.learners.search.tuned.moment_lanes import MomentLanes
from puretree.learners.search.tuned.race import Race
from puretree.learners.search.tuned.subsets import search_all, search_ranked

SCAN_UP_TO = 160
IDEAL_UP_TO = 7


class NumberSearch(TunedSearch):
    """Targets are centred at each node as exact integers, so no offset or scale of theirs costs any digits."""

    few_rows = 100

    def __init__(self, problem: NumberProblem, min_rows: int = 1) -> None:
        super().__init__(problem, min_rows, bytes(len(problem.units)))
        self.values, self.units, self.weighted = problem.values, problem.units, problem.weighted
        self.centred: list[Any] = [0] * len(self.values)
        # A row's weight and moment share one integer, so that a category's totals take one addition.
        self.base = sum(self.units) + 1
        self.coded = [list(map(codes.get, cells)) if codes else [] for codes, cells in zip(problem.codes, self.keys)]
        has_categories = any(problem.codes)
        self.packed = [unit * (value * self.base + 1) for unit, value in zip(self.units, self.values) if has_categories]
        # Lanes hold weights, so they can only keep to a limit on rows where the two are the same.
        self.lanes = MomentLanes(problem, self.gappy) if min_rows == 1 or not self.weighted else None

    def root(self) -> Sample:
        sample = super().root()
        if self.lanes and self.lanes.columns:
            numbers = [column for column in self.first_notes.numbers if column not in self.lanes.columns]
            sample.notes = Notes(numbers, self.first_notes.categories, None, self.lanes.pack(sample.rows))
        return sample

    def halves(self, sample: Sample, small: Rows, large: Rows, last: bool) -> tuple[Sample, Sample]:
        if sample.notes.packed is None or last or not self.lanes:
            return TunedSearch.halves(self, sample, small, large, last)
        few, many = Search.halves(self, sample, small, large, last)
        part = self.lanes.pack(small)
        self.pass_notes(sample, few, many, part, sample.notes.packed - part)
        return few, many

    def run(self, sample: Sample, numbers: Sequence[int], categories: Sequence[int], alone: bool) -> Race:
        rows, centred, values = sample.rows, self.centred, self.values
        weight, total, squares = sample.totals
        spread = weight * squares - total * total
        norm = isqrt(spread) or 1  # Gains are divided by its square, which brings them near 1.
        ceiling = spread / (norm * norm)
        if self.weighted:
            # Floats would lose a light row beside heavy ones, so these stay integers.
            for row in rows:
                centred[row] = self.units[row] * (values[row] * weight - total)
        else:
            for row in rows:
                centred[row] = (values[row] * weight - total) / norm
        tiny = weight <= IDEAL_UP_TO and not self.weighted
        race = Race(ideal_gain(rows, centred) if tiny else ceiling, TIE * ceiling)
        if self.lanes and sample.notes.packed is not None and not alone:
            self.lanes.search(sample.notes.packed, weight, total, norm * norm, self.min_rows, race)
        lines = self.lines(sample, numbers, race)
        if self.weighted:
            search_blocks(lines, centred, self.units, norm * norm, race)
        elif weight <= SCAN_UP_TO:
            scan_sums(lines, centred, weight, race)
        else:
            search_blocks(lines, centred, None, 1.0, race)
        for column in categories:
            if column < race.settled:
                self._search_category(rows, column, weight, total, norm, race)
        return race

    def _search_category(self, rows: Rows, column: int, weight: int, total: int, norm: int, race: Race) -> None:
        cells, packed, count = self.coded[column], self.packed, len(self.problem.codes[column])
        # A list is quicker to add into, but a small node must not pay for all of a column's values.
        is_dense = count <= 4 * len(rows)
        sums: Any = [0] * count if is_dense else defaultdict(int)
        for row in rows:
            sums[cells[row]] += packed[row]
        base, scale, table, apart = self.base, norm * norm, [], 0.0
        for code, both in enumerate(sums) if is_dense else sums.items():
            if both:
                size = both % base
                if size == weight:
                    return
                excess = both // base * weight - total * size
                table.append((excess / (size * norm), code, excess, size))
                apart += excess * excess / (size * weight * scale)
        if apart + race.tolerance < race.floor:  # No two sides gain more than a branch for each value would.
            return

        def gain(excess: int, size: int) -> float:
            return excess * excess / (size * (weight - size) * scale)

        missing = 1 << count - 1
        if self.min_rows == 1:
            search_ranked(race, column, missing, table, gain)
        else:
            counts = Counter(map(cells.__getitem__, rows))
            sums = sorted((code, counts[code], (size, excess)) for _, code, excess, size in table)
            search_all(race, column, missing, sums, lambda left: gain(left[1], left[0]), self.min_rows, True)

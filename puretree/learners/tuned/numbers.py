"""The tuned search for a numeric target, by squared error."""

from collections import Counter
from collections.abc import Sequence
from math import isqrt
from typing import Any

from puretree.learners.candidates import TIE
from puretree.learners.problem import NumberProblem, Rows
from puretree.learners.search import Sample
from puretree.learners.tuned.base import TunedSearch
from puretree.learners.tuned.blocks import scan_sums, search_blocks
from puretree.learners.tuned.race import Race
from puretree.learners.tuned.subsets import search_all, search_ranked

SCAN_UP_TO = 160


class NumberSearch(TunedSearch):
    """Targets are centred at each node as exact integers, so no offset or scale of theirs costs any digits."""

    def __init__(self, problem: NumberProblem, min_rows: int = 1) -> None:
        super().__init__(problem, min_rows)
        self.values, self.units, self.weighted = problem.values, problem.units, problem.weighted
        self.moments = [unit * value for unit, value in zip(self.units, self.values)]
        self.centred: list[Any] = [0] * len(self.values)

    def root(self) -> Sample:
        sample = super().root()
        sample.notes = self.first_notes()
        return sample

    def run(self, sample: Sample, numbers: Sequence[int], categories: Sequence[int], alone: bool) -> Race:
        rows, centred, values = sample.rows, self.centred, self.values
        weight, total, squares = sample.totals
        spread = weight * squares - total * total
        norm = isqrt(spread) or 1  # Gains are divided by its square, which brings them near 1.
        ceiling = spread / (norm * norm)
        race = Race(ceiling, TIE * ceiling)
        lines = self.lines(sample, numbers, race)
        if numbers and self.weighted:
            # Floats would lose a light row beside heavy ones, so these stay integers.
            for row in rows:
                centred[row] = self.units[row] * (values[row] * weight - total)
            search_blocks(lines, centred, self.units, norm * norm, race)
        elif numbers:
            for row in rows:
                centred[row] = (values[row] * weight - total) / norm
            if weight <= SCAN_UP_TO:
                scan_sums(lines, centred, weight, race)
            else:
                search_blocks(lines, centred, None, 1.0, race)
        for column in categories:
            if column < race.settled:
                self._search_category(rows, column, weight, total, norm, race)
        return race

    def _search_category(
        self, rows: Rows, column: int, weight: int, total: int, norm: int, race: Race
    ) -> None:
        cells, units, moments = self.keys[column], self.units, self.moments
        found: dict[Any, list[int]] = {}
        for row in rows:
            if (sums := found.get(cells[row])) is None:
                found[cells[row]] = [units[row], moments[row]]
            else:
                sums[0] += units[row]
                sums[1] += moments[row]
        if len(found) < 2:
            return
        scale = norm * norm

        def gain(part: int, size: int) -> float:
            excess = part * weight - total * size
            return excess * excess / (size * (weight - size) * scale)

        codes = self.problem.codes[column]
        missing = 1 << codes[None]
        if self.min_rows == 1:
            ranked = [
                ((part * weight - total * size) / (size * norm), 1 << codes[value], part, size)
                for value, (size, part) in found.items()
            ]
            search_ranked(race, column, missing, ranked, gain)
        else:
            sizes = Counter(map(cells.__getitem__, rows))
            table: list[Any] = sorted(
                (1 << codes[value], sizes[value], sums) for value, sums in found.items()
            )
            search_all(race, column, missing, table, lambda sums: gain(sums[1], sums[0]), self.min_rows, True)

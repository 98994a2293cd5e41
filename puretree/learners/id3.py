"""ID3: one branch for each category, by information gain or gain ratio."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import fsum
from typing import Any, NamedTuple

from attrs import frozen

from puretree.base.options import amount, one_of, option, whole
from puretree.base.progress import Progress
from puretree.base.scalars import Value
from puretree.data.table import Dataset
from puretree.learners.grower import NO_CANDIDATE, PURE, Appraisal, Division, grow
from puretree.learners.impurity import entropy, gain_ratio, information_gain, split_information
from puretree.learners.search.candidates import Candidate, exact_threshold, rounding
from puretree.learners.search.problem import ClassProblem, Rows
from puretree.learners.search.sample import Sample, Search
from puretree.learners.search.tuned.classes import ClassSearch
from puretree.learners.search.weights import as_integers
from puretree.model.tests import Category, IsMissing, Test, Threshold
from puretree.model.tree import Tree


@frozen(kw_only=True)
class Id3:
    """Multiway classification trees. A number column splits in two: at the best cut, the mean or the median.

    >>> from puretree import example, fit
    >>> print(fit(example("weather"), Id3(max_depth=1)))
    [1] outlook = overcast: yes (4)
    [2] outlook = rainy: yes (5, 2 wrong)
    [3] outlook = sunny: no (5, 2 wrong)
    """

    criterion: str = option("gain", one_of("gain", "gain_ratio"))
    thresholds: str = option("best", one_of("best", "mean", "median"))
    min_gain: float | None = option(None, amount(optional=True))
    max_depth: int | None = option(None, whole(0, optional=True))
    min_samples_split: int = option(2, whole(2))

    def strategy(self, data: Dataset) -> "Id3Strategy":
        return Id3Strategy(self, ClassSearch(ClassProblem(data, entropy), use_lanes=False))

    def grow(self, data: Dataset, progress: Progress) -> Tree:
        strategy = self.strategy(data)
        return strategy.problem.tree(grow(strategy, progress))


class _Option(NamedTuple):
    candidate: Candidate
    parts: list[Counter[Any]]


class Id3Strategy:
    """Each column offers its test with the most gain, and the criterion chooses among the columns."""

    blends = False

    def __init__(self, options: Id3, search: Search) -> None:
        self.options, self.search, self.problem = options, search, search.problem
        self.root, self.divide = search.root, search.divide
        self.rule = "the highest " + options.criterion.replace("_", " ")
        self._score = information_gain if options.criterion == "gain" else gain_ratio
        self._tests = [Category(f.name, f.values) if f.values else None for f in self.problem.features]

    def decide(self, sample: Sample, depth: int) -> Division | str:
        options = self.options
        if self.problem.is_pure(sample.totals):
            return PURE if sample.rows else "no training row reaches it"
        if depth == options.max_depth:
            return f"it is at max_depth={options.max_depth}"
        if len(sample.rows) < options.min_samples_split:
            return f"it has fewer rows than min_samples_split={options.min_samples_split}"
        counts = Counter(dict(sample.leaf.counts))
        scored = [(self._score(counts, parts), candidate) for candidate, parts in self._offers(sample)]
        if not scored:
            return NO_CANDIDATE
        best = max(score for score, _ in scored) - rounding(sample.leaf)
        if options.min_gain is not None and best <= options.min_gain:
            return f"no test scores above min_gain={options.min_gain}"
        winner = next(candidate for score, candidate in scored if score >= best)
        return Division(winner, self.search.divide(sample, winner, depth + 1 == options.max_depth))

    def appraise(self, sample: Sample) -> Sequence[Appraisal]:
        counts = Counter(dict(sample.leaf.counts))
        return [
            Appraisal(
                candidate,
                [child.leaf for child in self.search.divide(sample, candidate, True)],
                information_gain(counts, parts),
                split_information(parts),
                gain_ratio(counts, parts),
            )
            for candidate, parts in self._offers(sample)
        ]

    def _offers(self, sample: Sample) -> Iterator[_Option]:
        problem = self.problem
        for column, feature in enumerate(problem.features):
            if feature.kind == "number" and self.options.thresholds == "best":
                if cut := self.search.best(sample, column):
                    yield _Option(cut, list(map(problem.tally, problem.partition(sample.rows, cut))))
                continue
            groups = problem.groups(sample.rows, column)
            if len(groups) > 1:
                yield self._fixed_test(sample, column, groups)

    def _fixed_test(self, sample: Sample, column: int, groups: dict[Value, Rows]) -> _Option:
        """Return the column's one test with the best branch for missing values, or `IsMissing` if it is better."""
        tally, name = self.problem.tally, self.problem.features[column].name
        gaps = tally(groups.pop(None, ()))
        known = tally([row for rows in groups.values() for row in rows]) if gaps else Counter()
        apart = _Option(Candidate(column, IsMissing(name), 0), [gaps, known])
        if len(groups) == 1:
            return apart
        test: Test = self._tests[column] or Threshold(name, self._centre(groups))
        branches: dict[int | None, Rows] = {}
        for value, rows in groups.items():
            branches.setdefault(test.branch(value), []).extend(rows)
        parts = list(map(tally, branches.values()))
        if not gaps:
            return _Option(Candidate(column, test, None), parts)
        slack = rounding(sample.leaf) * (sample.leaf.weight or 0)
        extra = [_bits(part + gaps) - _bits(part) for part in parts]
        cheapest = min(extra) + slack
        home = max(at for at, cost in enumerate(extra) if cost <= cheapest)
        parts[home] += gaps
        if fsum(map(_bits, apart.parts)) + slack < fsum(map(_bits, parts)):
            return apart
        return _Option(Candidate(column, test, list(branches)[home]), parts)

    def _centre(self, groups: dict[Value, Rows]) -> float:
        """Return the weighted mean or median, or the second largest value if that would leave one side empty."""
        values = list(groups)
        weights = [sum(map(self.problem.units.__getitem__, rows)) for rows in groups.values()]
        total = sum(weights)
        numerators, denominator = as_integers(values)
        if self.options.thresholds == "mean":
            top, bottom = sum(n * weight for n, weight in zip(numerators, weights)), total * denominator
        else:
            running = list(accumulate(2 * weight for weight in weights))
            top, bottom = (
                numerators[bisect_left(running, total)] + numerators[bisect_right(running, total)],
                2 * denominator,
            )
        centre = top / bottom if abs(top) < bottom << 53 else top // bottom
        return exact_threshold(centre if values[0] <= centre < values[-1] else values[-2])


def _bits(counts: Counter[Any]) -> float:
    return fsum(counts.values()) * entropy(counts)

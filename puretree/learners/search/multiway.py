"""The one test that each column offers to ID3."""

from collections import Counter
from collections.abc import Mapping
from math import fsum
from operator import mul
from typing import NamedTuple

from puretree.base.scalars import Value
from puretree.data.table import pick
from puretree.learners.search.candidates import Candidate, exact_threshold, rounding
from puretree.learners.search.losses import twice_the_median
from puretree.learners.search.sample import Sample
from puretree.learners.search.table import Rows
from puretree.learners.search.weights import as_integers
from puretree.model.tests import IsMissing, Test, Threshold


class Offer(NamedTuple):
    """A candidate, and the weight of each class in those of its branches that have rows."""

    candidate: Candidate
    parts: list[Counter[Value]]


def column_offer(sample: Sample, column: int, thresholds: str) -> Offer | None:
    """Return a branch for each category, or a cut of a number at its "best" place, its "mean" or its "median"."""
    table, target = sample.problem.table, sample.problem.target
    if table.is_number[column] and thresholds == "best":
        cut = sample.best(column)
        return cut and Offer(cut, [target.tally(rows) for rows in table.partition(sample.rows, cut)])
    groups, name = table.groups(sample.rows, column), table.features[column].name
    if len(groups) < 2:
        return None
    gaps = target.tally(groups.pop(None, ()))
    known = target.tally([row for rows in groups.values() for row in rows]) if gaps else Counter()
    apart = Offer(Candidate(column, IsMissing(name), 0), [gaps, known])
    if len(groups) == 1:
        return apart
    test = table.category_tests[column] or Threshold(name, _centre(sample, groups, thresholds))
    branches: dict[int | None, Rows] = {}
    for value, rows in groups.items():
        branches.setdefault(test.branch(value), []).extend(rows)
    parts = {branch: target.tally(rows) for branch, rows in branches.items()}
    if not gaps:
        return Offer(Candidate(column, test, None), list(parts.values()))
    return _with_gaps(sample, test, parts, gaps, apart)


def _with_gaps(
    sample: Sample, test: Test, parts: dict[int | None, Counter[Value]], gaps: Counter[Value], apart: Offer
) -> Offer:
    """Put the missing values in the last branch where they cost least, unless it is better to split them `apart`."""

    def cost(counts: Counter[Value]) -> float:
        return fsum(counts.values()) * sample.problem.target.impurity(counts)

    slack = rounding(sample.leaf) * (sample.leaf.weight or 0)
    extra = {branch: cost(part + gaps) - cost(part) for branch, part in parts.items()}
    cheapest = min(extra.values()) + slack
    home = next(branch for branch in reversed(extra) if extra[branch] <= cheapest)
    parts[home] += gaps
    if fsum(map(cost, apart.parts)) + slack < fsum(map(cost, parts.values())):
        return apart
    return Offer(Candidate(apart.candidate.column, test, home), list(parts.values()))


def _centre(sample: Sample, groups: Mapping[Value, Rows], thresholds: str) -> float:
    """Return the weighted mean or median, or the second largest value if that would leave one side empty."""
    values, weights = list(groups), [sum(pick(sample.problem.target.units, rows)) for rows in groups.values()]
    numerators, denominator = as_integers(values)
    if thresholds == "mean":
        top, bottom = sum(map(mul, numerators, weights)), sum(weights) * denominator
    else:
        top, bottom = twice_the_median(numerators, weights), 2 * denominator
    centre = top / bottom if abs(top) < bottom << 53 else top // bottom
    return exact_threshold(centre if values[0] <= centre < values[-1] else values[-2])

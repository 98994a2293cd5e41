"""A quick search that is not exact, for forests: each number column is put into bins once, for all the trees."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress
from random import Random
from typing import cast

from puretree.base.scalars import Value
from puretree.data.table import pick
from puretree.learners.search.candidates import Candidate
from puretree.learners.search.paid_subsets import NodeSums, PaidSubsets, node_sums
from puretree.learners.search.prices import SAME_NATS, Offer
from puretree.learners.search.sample import Problem, Sample
from puretree.learners.search.sums import Sums
from puretree.learners.search.table import Rows, Table
from puretree.learners.search.targets import Target
from puretree.model.tests import IsMissing

BINS = 64


class Bins:
    """A column's bins in order, each with its `lows` and `highs`, and each row's bin. Missing values get one more.

    Some edges share out the rows evenly and others the range, so that a long tail is not left in one bin.
    """

    def __init__(self, cells: Sequence[Value]) -> None:
        known = sorted([cell for cell in cells if cell is not None])
        values = self.highs = list(dict.fromkeys(known))
        if len(values) > BINS:
            edges = {known[len(known) * step // BINS - 1] for step in range(1, BINS + 1)}
            if max(-known[0], known[-1]) < 1e300:
                steps = [known[0] + (known[-1] - known[0]) * step / BINS for step in range(1, BINS)]
                edges.update(values[bisect_left(values, step, hi=len(values) - 1)] for step in steps)
            self.highs = sorted(edges)
        codes = {value: bisect_left(self.highs, value) for value in values}
        self.lows = sorted({code: value for value, code in reversed(codes.items())}.values())
        self.codes = pick(codes | {None: len(self.highs)}, cells)


class BinnedProblem(Problem):
    """Each node tries `n_columns` columns, and of each at most `n_cuts` thresholds, which `random` picks."""

    def __init__(self, table: Table, target: Target, sums: Sums, min_rows: int, n_columns: int, n_cuts: int) -> None:
        super().__init__(table, target, min_rows)
        self.sums, self.n_columns, self.n_cuts = sums, n_columns, n_cuts
        self.bins = {column: Bins(table.columns[column]) for column in table.numbers}
        self.subsets = PaidSubsets(self, sums)
        self.random = Random(0).random

    def root(self, rows: Rows, random: Random) -> "BinnedSample":
        """Start a tree on some of the rows."""
        self.random = random.random
        return BinnedSample(self, rows, self.target.totals(rows), depth=0)

    def drawn_columns(self) -> Iterator[int]:
        """Yield all columns, in a random order that is drawn only as far as it is used."""
        columns = list(range(len(self.table.columns)))
        while columns:
            yield columns.pop(int(self.random() * len(columns)))


class BinnedSample(Sample):
    """Subsets pay their price, and thresholds do not."""

    __slots__ = ()

    def best(self, column: int | None = None) -> Candidate | None:
        problem = cast(BinnedProblem, self.problem)
        if len(self.rows) < 2 * problem.min_rows:
            return None
        node, wanted = node_sums(self, problem.sums), problem.n_columns
        best, profit = None, 0.0
        for each in problem.drawn_columns() if column is None else [column]:
            if each in problem.bins:
                varies, found = _best_cut(problem, node, each, profit)
            else:
                varies, found = problem.subsets.offer(node, each, profit)
            if found:
                best, profit = found.candidate, found.profit
            if not (wanted := wanted - varies):  # A column that is constant here does not count.
                break
        return best

    def children(self, parts: Sequence[Rows]) -> Sequence["BinnedSample"]:
        """Only the smaller of the two is summed."""
        problem, depth, (left, right) = self.problem, self.depth + 1, parts
        small = problem.target.totals(min(left, right, key=len))
        large = problem.target.without(self.totals, small)
        ours, theirs = (small, large) if len(left) <= len(right) else (large, small)
        return BinnedSample(problem, left, ours, depth), BinnedSample(problem, right, theirs, depth)


def _best_cut(problem: BinnedProblem, node: NodeSums, column: int, least: float) -> tuple[bool, Offer | None]:
    """Return whether a number column has any cut here, and the best one if it gains over `least`."""
    bins, mask = problem.bins[column], problem.sums.rows_mask
    sums = [0] * (len(bins.highs) + 1)
    for code, amount in zip(node.gather(bins.codes), node.amounts):
        sums[code] += amount
    gaps = sums.pop()
    lefts = list(accumulate(filter(None, sums)))  # The last holds all known values, and so stands for IsMissing.
    count = len(lefts)
    if gaps:
        lefts += [left + gaps for left in lefts[:-1]]
    most_rows = len(node.amounts) - problem.min_rows
    step = len(lefts) // problem.n_cuts + 1
    places = range(int(problem.random() * step) if step > 1 else 0, len(lefts), step)
    tried = [lefts[at] for at in places if problem.min_rows <= lefts[at] & mask <= most_rows]
    if not tried:
        return False, None
    gains = problem.sums.gains(tried, node.whole, node.sample.totals)
    gain = max(gains)
    if gain <= least + SAME_NATS:
        return True, None
    winner = next(left for left, own in zip(tried, gains) if own >= gain - SAME_NATS)
    gaps_left, at = divmod(lefts.index(winner), count)
    if at == count - 1:
        return True, Offer(Candidate(column, IsMissing(problem.table.features[column].name), 0), gain, 0.0)
    filled = list(compress(range(len(sums)), sums))
    test = problem.table.cut(column, bins.highs[filled[at]], bins.lows[filled[at + 1]])
    return True, Offer(Candidate(column, test, 1 - gaps_left if gaps else None), gain, 0.0)

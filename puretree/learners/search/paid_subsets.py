"""Find the subset of a column's categories that gains most after its price, from the sum of each value's rows."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import itemgetter, sub
from typing import NamedTuple

from puretree.data.table import pick
from puretree.learners.search.prices import RARE_ROWS, SAME_NATS, Offer, is_many_valued, subset_candidate, subset_prices
from puretree.learners.search.sample import Problem, Sample
from puretree.learners.search.sums import Sums


class NodeSums(NamedTuple):
    """What the search of every column at one node shares. `gather` picks the node's rows from a column."""

    sample: Sample
    gather: Callable[[Sequence[int]], Sequence[int]]
    amounts: Sequence[int]
    whole: int


def node_sums(sample: Sample, sums: Sums) -> NodeSums:
    """The sample must have at least two rows."""
    gather = itemgetter(*sample.rows)
    amounts = gather(sums.amounts)
    return NodeSums(sample, gather, amounts, sum(amounts))


class PaidSubsets:
    """Only cuts of the values, ranked by mean or by a class's share, are tried."""

    def __init__(self, problem: Problem, sums: Sums) -> None:
        table = problem.table
        self.features, self.min_rows, self.sums = table.features, problem.min_rows, sums
        self.coded = {column: pick(table.codes[column], table.columns[column]) for column in table.categories}
        self.values = {column: list(table.codes[column]) for column in table.categories}

    def offer(self, node: NodeSums, column: int, least: float) -> tuple[bool, Offer | None]:
        """Return whether a column has any subset here, and the best one if its profit is above `least`."""
        by_code = self._by_code(node, column)
        feature, mask = self.features[column], self.sums.rows_mask
        rare = [code for code, part in by_code.items() if part & mask < RARE_ROWS] if is_many_valued(feature) else []
        pooled = sum([by_code.pop(code) for code in rare])
        parts = [*by_code.values(), pooled] if rare else list(by_code.values())
        if len(parts) < 2:
            return False, None
        prices, most_rows, best = subset_prices(len(parts)), len(node.amounts) - self.min_rows, None
        for order in self.sums.orders(parts, node.whole):
            lefts = list(accumulate([parts[at] for at in order[:-1]]))
            gains = self.sums.gains(lefts, node.whole, node.sample.totals)
            for size, profit in enumerate(map(sub, gains, prices)):
                if profit > least + SAME_NATS and self.min_rows <= lefts[size] & mask <= most_rows:
                    least, best = profit, (order, size + 1, gains[size])
        if best is None:
            return True, None
        order, size, gain = best
        values = self.values[column]
        members = [*([values[code]] for code in by_code), [values[code] for code in rare]]
        one, other = ({value for at in side for value in members[at]} for side in (order[:size], order[size:]))
        return True, Offer(subset_candidate(column, feature, one, other, members[-1]), gain, prices[size - 1])

    def _by_code(self, node: NodeSums, column: int) -> dict[int, int]:
        """Return the sum of each value that the node has, in the column's order."""
        codes, count = node.gather(self.coded[column]), len(self.values[column])
        if count > 4 * len(codes):  # A small node must not pay for all of a column's values.
            sparse = dict.fromkeys(sorted(codes), 0)
            for code, amount in zip(codes, node.amounts):
                sparse[code] += amount
            return sparse
        dense = [0] * count
        for code, amount in zip(codes, node.amounts):
            dense[code] += amount
        return {code: part for code, part in enumerate(dense) if part}

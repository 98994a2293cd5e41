"""Search number columns for a numeric target, from running sums of the centred targets.

With `d` the sum on the left, a cut gains `d² / (left weight × right weight)`. Within a block of cuts, `|d|` is at
most its largest value there, and the product of the weights, being concave, is least at one of the block's ends.
Their ratio bounds every cut in the block. Blocks are opened best bound first, until none can tie.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from math import isqrt
from operator import itemgetter

from puretree.learners.search.tuned.orders import Line
from puretree.learners.search.tuned.race import Race


@cache
def _steps(size: int) -> list[tuple[int, float]]:
    return [(at, 1 / (at * (size - at))) for at in range(1, size)]


def ideal_gain(rows: Sequence[int], centred: list[float]) -> float:
    """Return the gain of the best cut of the targets themselves, which no test beats and tiny nodes often reach."""
    best = total = 0.0
    for value, (_, factor) in zip(sorted(map(centred.__getitem__, rows)), _steps(len(rows))):
        total += value
        if total * total * factor > best:
            best = total * total * factor
    return best


def scan_sums(lines: Iterable[Line], centred: Sequence[float], size: int, race: Race) -> None:
    """Score every cut of a small node whose rows weigh the same."""
    steps = _steps(size)
    floor = race.floor
    for column, side, order, keys, start, stop, _ in lines:
        total = 0.0
        for row, (at, factor) in zip(order, steps):
            total += centred[row]
            if total * total * factor >= floor and keys[row] != keys[order[at]] and start < at < stop:
                floor = race.enter(column, keys[row], side, keys[order[at]], total * total * factor)


def search_blocks(
    lines: Iterable[Line], centred: Sequence[float], units: Sequence[int] | None, scale: float, race: Race
) -> None:
    """Score the cuts in promising blocks. Gains are divided by `scale`."""
    floor = race.floor
    for column, side, order, keys, start, stop, _ in lines:
        gather = itemgetter(*order)
        sums = list(accumulate(gather(centred), initial=0))
        sizes = range(len(sums)) if units is None else list(accumulate(gather(units), initial=0))
        total, width = sizes[-1], max(isqrt(len(order)), 16)
        blocks = []
        for low in range(start + 1, stop, width):
            high = low + width if low + width < stop else stop
            if keys[order[low - 1]] != keys[order[high - 1]]:
                part, first, last = sums[low:high], sizes[low], sizes[high - 1]
                peak, narrow = max(max(part), -min(part)), min(first, total - last)
                span = narrow * (total - narrow) * scale
                # No gain is above 4, and with weights far apart a bound could be too large for a float.
                if (bound := min(peak * peak, 4 * span) / span) >= floor:
                    blocks.append((bound, low, part))
        for bound, low, part in sorted(blocks, reverse=True):
            if bound < floor:
                break
            last = keys[order[low - 1]]
            for at, left in enumerate(part, low):
                if (value := keys[order[at]]) != last:
                    if (gain := left * left / (sizes[at] * (total - sizes[at]) * scale)) >= floor:
                        floor = race.enter(column, last, side, value, gain)
                    last = value

"""Walk a line once with running sums, at a cost for each row that does not grow with the classes.

No bound is involved: every cut is scored. This wins in small nodes, and where classes are many.
"""

from collections.abc import Iterable, Sequence

from puretree.learners.search.tuned.gains import Terms
from puretree.learners.search.tuned.orders import Line
from puretree.learners.search.tuned.race import Race


def scan_gini(
    lines: Iterable[Line], labels: Sequence[int], units: Sequence[int], totals: dict[int, int], race: Race
) -> None:
    """Keep `Σc²` of the left side, and `Σc·total`, from which that of the right side follows."""
    total = sum(totals.values())
    all_squares = sum([count * count for count in totals.values()])
    base = all_squares / total
    zeros = dict.fromkeys(totals, 0)
    for column, side, order, keys, start, stop, _ in lines:
        floor, left, last = race.floor + base, zeros.copy(), keys[order[0]]
        size = squares = cross = 0
        for at, row in enumerate(order):
            value = keys[row]
            if value != last:
                score = squares / size + (all_squares - 2 * cross + squares) / (total - size)
                if score >= floor and start < at < stop:
                    floor = race.enter(column, last, side, value, score - base) + base
                last = value
            label, unit = labels[row], units[row]
            count = left[label]
            left[label] = after = count + unit
            squares += unit * (count + after)
            cross += unit * totals[label]
            size += unit


def scan_entropy(
    lines: Iterable[Line], labels: Sequence[int], units: Sequence[int], totals: dict[int, int], race: Race, terms: Terms
) -> None:
    """Keep the change in `Σc·log c` over both sides."""
    total = sum(totals.values())
    whole = terms[total]
    zeros = dict.fromkeys(totals, 0)
    for column, side, order, keys, start, stop, _ in lines:
        floor, left, last = race.floor, zeros.copy(), keys[order[0]]
        size, inside = 0, 0.0
        for at, row in enumerate(order):
            value = keys[row]
            if value != last:
                gain = whole - terms[size] - terms[total - size] + inside
                if gain >= floor and start < at < stop:
                    floor = race.enter(column, last, side, value, gain)
                last = value
            label, unit = labels[row], units[row]
            count = left[label]
            left[label] = after = count + unit
            rest = totals[label] - count
            inside += terms[after] - terms[count] + terms[rest - unit] - terms[rest]
            size += unit

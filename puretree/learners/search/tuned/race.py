"""Apply the tie rule to candidates that arrive in any order."""

from math import inf
from typing import Any

Entry = tuple[int, Any, int, Any, float]
"""(column, low value or left bits, 1 if missing values go left, high value or right bits, gain): in tie order."""


class Race:
    """Keeps whatever is within `tolerance` of the best gain so far, which is all that could still win.

    Nothing below `floor` need be entered. No gain is above `ceiling`, so once a column reaches that, the columns
    after it, those above `settled`, need no search.
    """

    __slots__ = ("ceiling", "entries", "floor", "perfect", "settled", "tolerance")

    def __init__(self, ceiling: float, tolerance: float) -> None:
        self.ceiling, self.tolerance = ceiling, tolerance
        self.perfect = ceiling - tolerance / 2
        self.floor: float = -inf
        self.settled: float = inf
        self.entries: list[Entry] = []

    def enter(self, column: int, low: Any, side: int, high: Any, gain: float) -> float:
        """Record a candidate, and return the new floor."""
        if gain - 2 * self.tolerance > self.floor:  # All before it are out.
            self.entries.clear()
        self.entries.append((column, low, side, high, gain))
        if gain - self.tolerance > self.floor:
            self.floor = gain - self.tolerance
        if gain >= self.perfect and column < self.settled:
            self.settled = column
        return self.floor

    def winner(self) -> Entry | None:
        if len(self.entries) == 1:
            return self.entries[0]
        floor = self.floor
        return min([entry for entry in self.entries if entry[4] >= floor], default=None)

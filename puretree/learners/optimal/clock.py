"""The search's time limit and progress."""

from math import inf
from time import monotonic

from puretree.base.progress import Progress


class OutOfTime(Exception):
    """Unwinds the search."""


class Clock:
    """Progress is the share of the root's columns done, or of the time used, whichever is more."""

    def __init__(self, limit: float | None, progress: Progress) -> None:
        self.start, self.limit, self.progress = monotonic(), inf if limit is None else limit, progress
        self.searched = self._next_report = 0.0

    def tick(self) -> None:
        used = monotonic() - self.start
        if used >= self.limit:
            raise OutOfTime
        if used > self._next_report:
            self._next_report = used + 0.1
            self.progress(max(self.searched, used / self.limit))

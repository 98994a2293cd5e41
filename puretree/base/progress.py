"""Callbacks that are told the share of a job that is done, from 0 to 1."""

from collections.abc import Callable

from puretree.base.errors import OptionError, brief

Progress = Callable[[float], object]


def expect_progress(progress: Progress | None) -> Progress:
    """Return the callback, or one that does nothing."""
    if progress is not None and not callable(progress):
        raise OptionError(f"progress must be a function of the share done, not {brief(progress)}")
    return progress or silent


def silent(_share: float) -> None:
    """Report no progress."""


def stage(progress: Progress, index: int, count: int) -> Progress:
    """Return the callback for one of `count` equal parts of a job."""
    return lambda share: progress((index + share) / count)

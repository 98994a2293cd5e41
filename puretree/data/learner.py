"""The `Learner` protocol: all that scoring needs to know of a learner."""

from collections.abc import Callable
from typing import Protocol

from attrs import fields, has

from puretree.data.table import Dataset
from puretree.model.errors import OptionError, brief
from puretree.model.tree import Tree

Progress = Callable[[float], object]


class Learner(Protocol):
    """A frozen value of options that grows a tree."""

    def grow(self, data: Dataset, progress: Progress) -> Tree:
        """Grow a tree, and call `progress` now and then with the share done, from 0 to 1."""


def expect_learner(learner: Learner) -> Learner:
    """Refuse anything but a learner, such as its bare class."""
    if isinstance(learner, type) or not hasattr(learner, "grow"):
        raise OptionError(f"expected a learner, such as Cart(), not {brief(learner)}")
    return learner


def learner_text(learner: Learner) -> str:
    """Write a learner as the call that makes it, with only the options that are not the defaults.

    >>> from puretree import Cart, Pruned
    >>> learner_text(Pruned(Cart(max_depth=3), one_se=True))
    'Pruned(Cart(max_depth=3), one_se=True)'
    """
    parts = []
    for option in fields(type(learner)) if has(type(learner)) else ():  # type: ignore[arg-type]
        if (value := getattr(learner, option.name)) != option.default:
            text = learner_text(value) if hasattr(value, "grow") else getattr(value, "__name__", repr(value))
            parts.append(f"{option.name}={text}" if option.kw_only else text)
    return f"{type(learner).__name__}({', '.join(parts)})"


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

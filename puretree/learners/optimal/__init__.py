"""Optimal trees. Start with `learner`."""

from puretree.learners.optimal.learner import Optimal, Optimum, TimeLimitError, optimize

__all__ = ["Optimal", "Optimum", "TimeLimitError", "optimize"]

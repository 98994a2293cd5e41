"""`Distilled`: one tree that learns from a forest. `invention` makes up rows, and `soft` holds the forest's labels."""

from puretree.learners.distilled.learner import Distilled

__all__ = ["Distilled"]

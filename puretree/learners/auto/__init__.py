"""`Auto`: one tree for any table, with nothing to tune.

`growth` grows it, `smoothing` gives its nodes their answers, and `sizing` chooses how much of it to keep.
"""

from puretree.learners.auto.learner import Auto

__all__ = ["Auto"]

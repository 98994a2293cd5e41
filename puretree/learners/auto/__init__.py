"""`Auto`: one tree for any table, with nothing to tune.

`growth` grows it, and `sizing` chooses how much of it to keep and how far to smooth it. `learner` joins the two.
"""

from puretree.learners.auto.learner import Auto

__all__ = ["Auto"]

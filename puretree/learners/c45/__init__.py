"""C4.5 release 8, as Weka's J48 does it. Start with `learner`."""

from puretree.learners.c45.learner import C45

__all__ = ["C45"]

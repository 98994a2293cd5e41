"""Hypothesis strategies for tables, trees and rows, and a check of a tree's invariants.

It needs the `testing` extra.
"""

from puretree.testing.invariants import check_tree
from puretree.testing.strategies import datasets, rows_for, trees

__all__ = ["check_tree", "datasets", "rows_for", "trees"]

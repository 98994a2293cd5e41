"""From data to a tree.

To meet the textbook, read `impurity`, then `sweep`, then `grower`, and then `cart`, `id3` or `c45`.
"""

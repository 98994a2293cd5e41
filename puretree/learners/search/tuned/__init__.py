"""Fast, exact searches that find the very split that the plain sweep finds.

`base` keeps the rows sorted and `race` applies the tie rule. `classes` and `numbers` pick a method for each node,
and each method's file says why it cannot miss the winner.
"""

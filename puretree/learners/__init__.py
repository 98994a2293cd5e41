"""From data to a tree.

To see how a CART tree grows, read these in order:

1. `impurity`: how mixed a node is.
2. `grower`: the loop, which asks a learner to `decide` at each node.
3. `cart`: CART's `decide`, which takes the best candidate of the node's sample.
4. `sweep`: how the best candidate is found.

`id3` and `c45` are other `decide`s. `search/` holds the machinery under them, which a first reading can leave closed.
"""

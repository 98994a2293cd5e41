"""From data to a tree.

To see how a CART tree grows, read these in order:

1. `impurity`: how mixed a node is.
2. `grower`: the recursion, which asks a learner to `decide` at each node.
3. `cart`: CART's `decide`, which takes the best candidate of the node's sample.
4. `sweep`: which candidate is best. `Cart(criterion=gini)` runs this plain search, and `Cart()` a quicker one with
   the same result.

They are joined like this: `fit(data, learner)` ends in `Greedy.grow`, which asks the learner for its `root` sample
and then for its `tree`, and that calls the grower.

`id3` and `c45` are other `decide`s. `search/` holds the machinery. Of that, a first reading needs at most the class
`Sample` in `search/sample`.
"""

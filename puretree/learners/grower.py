"""The grower: the one loop under CART, ID3, C4.5 and every other greedy learner. It takes three things.

A *sample* is the rows at one node. It knows the `leaf` that they would make.
A *candidate* is a test that could part those rows, such as `petal_length <= 2.45`.
A learner's *decide* looks at a sample. It divides it by a candidate, or says why growth stops there.
"""

from collections.abc import Callable

from puretree.learners.search.sample import AnySample, Division
from puretree.model.nodes import Node
from puretree.model.walks import unfold

Decide = Callable[[AnySample], Division[AnySample] | str]


def grow(root: AnySample, decide: Decide[AnySample]) -> Node:
    """Grow a tree from the sample of all rows.

    `unfold` is the recursion, with its own stack so that depth is no limit. Given a leaf, it stops. Given a
    `Division`, it calls `step` on each child's sample, and builds the split from the subtrees that come back.

    >>> from puretree import example, plain_sample
    >>> def stump(sample):
    ...     return sample.divide(sample.best()) if sample.depth == 0 else "one test is enough"
    >>> grow(plain_sample(example("iris")), stump).test
    Threshold(feature='petal_length', value=2.45)
    """

    def step(sample: AnySample) -> Node | Division[AnySample]:
        decision = decide(sample)
        return sample.leaf if isinstance(decision, str) else decision

    return unfold(root, step)

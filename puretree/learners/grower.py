"""The grower: the one recursion under CART, ID3, C4.5 and every other greedy learner. It takes three things.

A *sample* is all the rows at one node. It knows the `leaf` that they would make.
A *candidate* is a test that could part those rows, such as `petal_length <= 2.45`.
A learner's *decide* looks at a sample. It divides it by a candidate, or says why growth stops there.
"""

from collections.abc import Callable

from puretree.base.errors import OptionError, brief
from puretree.learners.search.sample import AnySample, Division
from puretree.model.nodes import Node
from puretree.model.walks import unfold

Decide = Callable[[AnySample], Division[AnySample] | str]


def grow(root: AnySample, decide: Decide[AnySample]) -> Node:
    """Grow a tree from the sample of all rows.

    `unfold` does the following, but with its own stack, so that no tree is too deep:

        def subtree(sample):
            decision = decide(sample)
            if isinstance(decision, str):
                return sample.leaf
            build, children = decision
            return build([subtree(child) for child in children])

    >>> from puretree import example, plain_sample
    >>> def stump(sample):
    ...     return sample.divide(sample.best()) if sample.depth == 0 else "one test is enough"
    >>> grow(plain_sample(example("iris")), stump).test
    Threshold(feature='petal_length', value=2.45)
    """

    def step(sample: AnySample) -> Node | Division[AnySample]:
        decision = decide(sample)
        return sample.leaf if isinstance(decision, str) else _checked(decision)

    return unfold(root, step)


def _checked(division: Division[AnySample]) -> Division[AnySample]:
    if not isinstance(division, tuple) or len(division) != 2:
        raise OptionError(f"decide must return sample.divide(...) or a reason to stop, as text, not {brief(division)}")
    return division

"""C4.5 release 8, as Weka's J48 does it: grow, collapse, prune."""

from struct import pack, unpack

from attrs import frozen

from puretree.base.options import amount, one_of, option
from puretree.base.progress import Progress, stage
from puretree.data.table import Dataset
from puretree.learners.c45.choice import C45Strategy
from puretree.learners.c45.pessimism import collapse, prune_pessimistically
from puretree.learners.grower import grow
from puretree.model.tree import Tree


@frozen(kw_only=True)
class C45:
    """Multiway trees by gain ratio, in which a row with a missing value goes down every branch in part.

    A lower `confidence` prunes more. A test needs two branches that weigh at least `min_weight`.

    >>> from puretree import example, fit
    >>> tree = fit(example("iris"), C45())
    >>> tree.n_leaves, tree.root.test
    (5, Threshold(feature='petal_width', value=0.6))
    """

    confidence: float = option(0.25, amount(positive=True, most=0.5))
    min_weight: float = option(2, amount(positive=True))
    prune: bool = option(True, one_of(True, False))

    def strategy(self, data: Dataset) -> C45Strategy:
        return C45Strategy(data, self.min_weight)

    def grow(self, data: Dataset, progress: Progress) -> Tree:
        strategy = self.strategy(data)
        tree = collapse(strategy.problem.tree(grow(strategy, stage(progress, 0, 1 + self.prune))))
        if self.prune:
            [confidence] = unpack("f", pack("f", max(self.confidence, 1e-37)))  # J48 holds it in 32 bits.
            tree = strategy.problem.tree(prune_pessimistically(tree.root, strategy, confidence))
            progress(1.0)
        return tree

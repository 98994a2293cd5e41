"""`fit`."""

from puretree.data.learner import Learner, Progress, expect_learner, expect_progress
from puretree.data.table import Dataset, expect_dataset
from puretree.learners.cart import Cart
from puretree.model.tree import Tree

DEFAULT = Cart()


def fit(data: Dataset, learner: Learner = DEFAULT, *, progress: Progress | None = None) -> Tree:
    """Grow a tree. `progress` is called now and then with the share done, from 0 to 1.

    >>> from puretree import example
    >>> fit(example("weather"), Cart(max_depth=1)).root.test
    Subset(feature='outlook', left=['overcast'], right=['rainy', 'sunny'])
    """
    return expect_learner(learner).grow(expect_dataset(data), expect_progress(progress))

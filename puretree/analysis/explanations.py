"""Why a row gets its prediction, and what would get it another."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import inf
from typing import Any

from attrs import field, frozen

from puretree.analysis.domains import Choice, Domain, Interval
from puretree.analysis.outcomes import dissent, outcome_test
from puretree.analysis.regions import Region, everything, named_feature, nearest_row, shared_features, whole_row
from puretree.analysis.walker import Walker
from puretree.base.errors import OptionError
from puretree.base.options import one_of
from puretree.base.printable import Block, Grid, Printable
from puretree.base.scalars import Value
from puretree.base.wording import row_text
from puretree.data.build import name_list
from puretree.model.nodes import Split
from puretree.model.routing import passed_nodes, prediction, reach
from puretree.model.tests import IsMissing
from puretree.model.text import branch_text, outcome_text, prediction_text
from puretree.model.tree import Tree
from puretree.model.values import FrozenMap
from puretree.predicting.plans import predict_one


@frozen
class Step:
    """At `node` the row's `value` of `feature` took `branch`, or all branches if that is None."""

    node: int
    feature: str
    value: Value
    branch: int | None
    condition: str


@frozen(slots=False)
class Explanation(Printable):
    """A row's prediction, the splits that it passed, and the share of it that reached each leaf, by node number."""

    prediction: Value
    path: tuple[Step, ...]
    leaves: FrozenMap[int, float]
    complete: bool
    _tree: Tree = field(repr=False)
    _cells: FrozenMap[str, Value] = field(repr=False)

    @cached_property
    def reason(self) -> FrozenMap[str, Value]:
        """Cells of the row that force the prediction, whatever the others are, and of which none can be dropped."""
        tree, cells = self._tree, self._cells
        whole = _free_region(tree, cells, self.complete)
        region = {name: domain.only(cells[name]) for name, domain in whole.items()}
        on_path = dict.fromkeys(step.feature for step in self.path)
        walker, kept = Walker(), []
        # The row passes no test on the other features, so they go without a search.
        region |= {name: domain for name, domain in whole.items() if name not in on_path}
        for name in reversed(on_path):
            freed = region | {name: whole[name]}
            if any(dissent(tree, freed, lambda found: bool(found == self.prediction), walker)):
                kept.append(name)
            else:
                region = freed
        return FrozenMap((name, cells[name]) for name in reversed(kept))

    def blocks(self) -> list[Block]:
        tree = self._tree
        steps = [[f"[{step.node}]", row_text({step.feature: step.value}), step.condition] for step in self.path]
        leaves = [
            f"leaf [{number}]: {outcome_text(tree, number)}" + f", share {share:.1%}" * (share < 1)
            for number, share in self.leaves.items()
        ]
        try:
            rest = "any known values" if self.complete else "anything"
            reason = f"enough, with {rest} in the other features: {row_text(self.reason) or 'nothing'}"
        except OptionError as error:
            reason = f"no sufficient reason is given: {error}"
        path: list[Block] = [Grid(["node", "the row", "takes"], steps, left=3)] * bool(steps)
        return [f"prediction: {prediction_text(tree, self.prediction)}", *path, "\n".join([*leaves, reason])]


def _free_region(tree: Tree, cells: Mapping[str, Value], complete: bool) -> dict[str, Domain]:
    """Return all that the tested features may become. One that the row lacks may stay so, even if `complete`."""
    whole = everything(tree.tested, complete)
    return {name: domain._replace(missing=domain.missing or cells[name] is None) for name, domain in whole.items()}


def explain(tree: Tree, row: Any, *, complete: bool = False) -> Explanation:
    """Follow a row down the tree. With `complete`, the reason need only hold when no other value is missing.

    >>> from puretree import example, fit
    >>> explain(fit(example("iris")), [5.1, 3.5, 1.4, 0.2]).reason
    {'petal_length': 1.4}
    """
    one_of(False, True)("complete", complete)
    cells = whole_row(tree, row)
    reached = reach(tree, cells)
    nodes, passed = tree.outline.nodes, passed_nodes(tree, reached)
    steps = tuple(_step(number, node, cells) for number in sorted(passed) if isinstance(node := nodes[number], Split))
    tested = FrozenMap((name, cells[name]) for name in tree.tested)
    return Explanation(prediction(tree, reached), steps, FrozenMap(reached.leaves), complete, tree, tested)


def _step(number: int, split: Split, cells: dict[str, Value]) -> Step:
    test = split.test
    value = cells[test.feature]
    branch = split.route(value)
    condition = "every branch, by weight" if branch is None else branch_text(test, branch)
    if branch is not None and test.branch(value) is None and not isinstance(test, IsMissing):
        condition += f", the way for {'missing' if value is None else 'unseen'} values"
    return Step(number, test.feature, value, branch, condition)


def counterfactual(
    tree: Tree, row: Any, label: Any, *, fixed: Iterable[str] = (), complete: bool = False
) -> dict[str, Value] | None:
    """Return a row with this prediction and the fewest features changed, or None if there is none.

    Of those, it takes the fewest changes to a missing or unseen value, and then the least sum of changes, in which
    a category counts 1. Features in `fixed` stay. With `complete`, no value is changed to missing.

    >>> from puretree import Cart, example, fit
    >>> tree = fit(example("iris"), Cart(max_depth=2))
    >>> counterfactual(tree, {"petal_length": 5.1, "petal_width": 2.0}, "versicolor")
    {'petal_length': 5.1, 'petal_width': 1.75}
    """
    cells, features = whole_row(tree, row), shared_features(tree)
    allowed, _ = outcome_test(tree, label, "label")
    held = {named_feature(features, name, "fixed").name for name in name_list(fixed, "fixed")}
    if allowed(predict_one(tree, cells)):
        return cells
    whole = _free_region(tree, cells, complete)
    region = {name: domain.only(cells[name]) if name in held else domain for name, domain in whole.items()}
    best: tuple[int, int, float] = (len(cells) + 1, 0, inf)
    found = None

    def cost(part: Region) -> tuple[int, int, float]:
        """Its first two parts never fall as a region shrinks."""
        moves = [(d, cells[name], d.nearest(cells[name])) for name, d in part.items() if not d.holds(cells[name])]
        odd = sum(new is None or (isinstance(d, Choice) and new not in d.known) for d, _, new in moves)
        return len(moves), odd, sum(_distance(*move) for move in moves)

    def hopeless(part: Region) -> bool:
        return cost(part)[:2] > best[:2]

    for cell in Walker(hopeless).cells(tree, region):
        if allowed(prediction(tree, cell.reach)) and (own := cost(cell.region)) < best:
            best, found = own, cell
    return None if found is None else nearest_row(found.region, cells)


def _distance(domain: Domain, old: Value, new: Value) -> float:
    if not isinstance(domain, Interval) or old is None or new is None:
        return 1.0
    return float(abs(new - old)) if max(abs(new), abs(old)) < 1e300 else inf

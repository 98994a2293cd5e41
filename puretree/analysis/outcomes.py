"""Read which predictions a caller means, and find the rows that get another."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from puretree.analysis.domains import Interval, domain_text
from puretree.analysis.regions import Region, parse_domain
from puretree.analysis.walker import Cell, Walker, child_regions, leads_clearly
from puretree.base.errors import OptionError, brief, listing
from puretree.base.options import plain
from puretree.base.scalars import TYPE_NAMES, Value
from puretree.base.wording import set_text, value_text
from puretree.model.features import Feature
from puretree.model.nodes import Split
from puretree.model.routing import prediction
from puretree.model.tree import Tree


def same(one: Value, other: Value) -> bool:
    """Compare labels, of which True and 1 are two."""
    return bool(one == other) and (type(one) is bool) == (type(other) is bool)


def expect_label(tree: Tree, label: Value, option: str) -> Value:
    """Refuse what the tree cannot predict by its very type, or what is none of its classes."""
    label = plain(label)
    if tree.classes:
        if not any(same(label, known) for known in tree.classes):
            raise OptionError(f"{option} is {brief(label)}, but the classes are {listing(tree.classes)}")
    elif TYPE_NAMES.get(type(label)) != "numbers" or label != label:
        raise OptionError(f"{option} must be a number for a regression tree, not {brief(label)}")
    return label


def outcome_test(tree: Tree, wanted: Any, option: str) -> tuple[Callable[[Value], bool], str]:
    """Read a prediction, a collection of classes or a `(low, high)` range, as a test and as text."""
    if isinstance(wanted, str) or not isinstance(wanted, Collection):
        label = expect_label(tree, wanted, option)
        return (lambda found: bool(found == label)), f"is {value_text(label)}"
    if tree.classes:
        labels = {expect_label(tree, label, option) for label in wanted}
        return labels.__contains__, f"is in {set_text(labels)}"
    interval = parse_domain(Feature(option, "number"), Interval(), wanted)
    return interval.holds, f"meets {domain_text(tree.target, interval)}"


def dissent(tree: Tree, region: Region, allowed: Callable[[Value], bool], walker: Walker) -> Iterator[Cell]:
    """Yield the cells of a region whose prediction is not allowed."""
    if not _unanimous(tree, region, allowed):
        yield from (cell for cell in walker.cells(tree, region) if not allowed(prediction(tree, cell.reach)))


def _unanimous(tree: Tree, region: Region, allowed: Callable[[Value], bool]) -> bool:
    """Say whether every leaf in reach clearly has one allowed class, which settles all blends without listing them."""
    if not tree.classes or not any(domain.missing for domain in region.values()):
        return False
    nodes, children, _, _ = tree.outline
    labels = set()
    pending = [(0, region)]
    while pending:
        number, region = pending.pop()
        if isinstance(node := nodes[number], Split):
            pending += [(children[number][at], part) for at, part in child_regions(node, region).items()]
            continue
        labels.add(node.prediction)
        if len(labels) > 1 or not allowed(node.prediction) or not leads_clearly(tree, number):
            return False
    return True

"""`draw`: a tree as a self-contained SVG picture."""

from collections import Counter
from collections.abc import Collection
from itertools import accumulate
from math import fsum, sqrt
from typing import Any, NamedTuple

from puretree.base.options import whole
from puretree.base.wording import amount_text, value_text
from puretree.model.evidence import wrong_weight
from puretree.model.nodes import Node, Split
from puretree.model.routing import passed_nodes, reach
from puretree.model.text import conditions, node_caption, prediction_text
from puretree.model.tree import Tree, expect_tree
from puretree.predicting.rows import checked_row
from puretree.views.axes import Key, Scale, finish, linear, stroke, swatches
from puretree.views.layout import centres
from puretree.views.svg import (
    FAINT,
    INK,
    LINE,
    MUTED,
    PALETTE,
    PAPER,
    Canvas,
    Picture,
    colour_of,
    fit_text,
    mix,
    text_width,
)

MOST_ENDS = 24  # A picture with more ends than this is too wide to read.
MOST_LEVELS = 12
MOST_BRANCHES = 30
MOST_VALUES = 12
GAP, PAD, BAR = 12, 7, 8
HIGHLIGHT = "#d55e00"


class _Box(NamedTuple):
    """A node as it is drawn, below the condition that leads to it."""

    number: int
    depth: int
    condition: list[str]
    missing: float
    """The share of a missing value that comes this way from the parent."""
    title: list[str]
    facts: list[str]

    @property
    def width(self) -> float:
        lines = [*(text_width(t) * 1.1 for t in self.title), *(text_width(fact, 11) for fact in self.facts)]
        return max(64, *lines) + 2 * PAD

    @property
    def height(self) -> float:
        return LINE * (len(self.title) + len(self.facts)) + BAR + 2 * PAD


def draw(tree: Tree, row: Any = None, *, max_depth: int | None = None) -> Picture:
    """Draw a tree, with the path of a `row` if one is given. A large tree is cut at `max_depth`, and says so.

    >>> from puretree import example, fit
    >>> str(draw(fit(example("weather")))).startswith("<svg")
    True
    """
    whole(0, optional=True)("max_depth", max_depth)
    limit = _readable_depth(expect_tree(tree)) if max_depth is None else max_depth
    path = set() if row is None else passed_nodes(tree, reach(tree, checked_row(tree, row)))
    boxes, children = _boxes(tree, limit, path)
    widths = [max(box.width, *(text_width(line, 11) + 8 for line in box.condition or [""])) for box in boxes]
    xs = centres(children, widths, GAP)
    levels = range(max(box.depth for box in boxes) + 1)
    heights, labels = [0.0 for _ in levels], [0 for _ in levels]
    for box in boxes:
        heights[box.depth] = max(heights[box.depth], box.height)
        labels[box.depth] = max(labels[box.depth], len(box.condition))
    tops = list(accumulate((heights[d] + 42 + 13 * labels[d + 1] for d in levels[:-1]), initial=0.0))
    canvas = Canvas(f"A decision tree for {value_text(tree.target)}")
    edges = [(at, child) for at, below in enumerate(children) for child in below]
    for at, child in sorted(edges, key=lambda edge: boxes[edge[1]].number in path):
        top, box = tops[boxes[at].depth], boxes[child]
        start, bus = (xs[at], top + boxes[at].height), top + heights[boxes[at].depth] + 12
        _edge(canvas, start, bus, (xs[child], tops[box.depth]), box, box.number in path)
    nodes = tree.outline.nodes
    spread = None if tree.classes else _spread([nodes[box.number] for box in boxes])
    for box, x in zip(boxes, xs):
        _node(canvas, tree, box, x, tops[box.depth], spread, box.number in path)
    cut = f"Shown: {len(boxes)} of {tree.n_nodes} nodes, cut at depth {limit} of {tree.depth}." * (
        len(boxes) < tree.n_nodes
    )
    scale = (
        f"Bars show the mean and one standard deviation, from {amount_text(spread.low)} to {amount_text(spread.high)}."
        if spread
        else ""
    )
    finish(canvas, value_text(tree.target), _legend(tree, boxes, row is not None), [cut, scale])
    return canvas.picture()


def _readable_depth(tree: Tree) -> int:
    if tree.n_leaves <= MOST_ENDS * 4 // 3 and tree.depth <= MOST_LEVELS:  # Too little would be cut to help.
        return tree.depth
    _, children, _, depths = tree.outline
    growth: Counter[int] = Counter()
    for below, depth in zip(children, depths):
        growth[depth] += max(len(below) - 1, 0)
    ends = accumulate((growth[depth] for depth in range(min(tree.depth, MOST_LEVELS))), initial=1)
    return max(1, sum(count <= MOST_ENDS for count in ends) - 1)


def _boxes(tree: Tree, limit: int, path: Collection[int]) -> tuple[list[_Box], list[list[int]]]:
    """Return the boxes in preorder, and each one's children. A row's path is drawn to its end, even below the cut."""
    nodes, below, _, depths = tree.outline
    boxes: list[_Box] = []
    children: list[list[int]] = []
    pending: list[tuple[int, int, str, float]] = [(0, -1, "", 0)]
    while pending:
        number, parent, condition, missing = pending.pop()
        node, depth = nodes[number], depths[number]
        facts = [node_caption(tree, number)]
        if not tree.classes and node.prediction is not None:
            sd = f" ± {amount_text(sqrt(node.impurity))}" if node.impurity else ""
            facts += (
                [f"mean {amount_text(node.prediction)}{sd}"] if isinstance(node, Split) else [sd.strip()] * bool(sd)
            )
        if isinstance(node, Split):
            title = value_text(node.test.feature)
            shares = (
                node.blend_shares()
                if node.missing is None
                else [float(at == node.missing) for at in range(len(node.children))]
            )
            branches = (
                list(zip(below[number], conditions(node, tree.tested[node.test.feature]), shares))
                if depth < limit or number in path
                else []
            )
            shown = [branch for at, branch in enumerate(branches) if at < MOST_BRANCHES or branch[0] in path]
            if hidden := len(node.children) - len(shown):
                facts.append(f"{hidden} branches cut")
            pending += [(child, len(boxes), text, share) for child, text, share in reversed(shown)]
        else:
            title = prediction_text(tree, node.prediction)
            if errors := wrong_weight(node):
                facts.append(f"{amount_text(errors)} wrong")
        if parent >= 0:
            children[parent].append(len(boxes))
        boxes.append(
            _Box(number, depth, fit_text(condition, 130) if condition else [], missing, fit_text(title, 150), facts)
        )
        children.append([])
    return boxes, children


def _edge(
    canvas: Canvas, start: tuple[float, float], bus: float, end: tuple[float, float], box: _Box, lit: bool
) -> None:
    x, top = end
    label_top = top - 11 - 13 * len(box.condition)
    style: dict[str, Any] = {"stroke": HIGHLIGHT, "stroke_width": 3} if lit else {}
    canvas.line([start, (start[0], bus), (x, bus), (x, label_top)], class_="edge", **style)
    canvas.line([(x, top - 9), end], **style)
    for at, line in enumerate(box.condition):
        canvas.text(x, label_top + 7 + 13 * at, line, "middle", size=11)
    if box.missing:
        _missing_sign(box.missing == 1)(canvas, x - 8, bus + 9)


def _missing_sign(whole_row: bool) -> Key:
    def sign(canvas: Canvas, x: float, y: float) -> None:
        canvas.add("path", d=f"M{x + 8:.1f} {y - 5:.1f}l5 5l-5 5l-5 -5z", fill=INK if whole_row else PAPER, stroke=INK)

    return sign


def _spread(nodes: list[Node]) -> Scale | None:
    known = [node for node in nodes if node.prediction is not None and abs(node.prediction) < 1e299]
    ends = [node.prediction + side * sqrt(node.impurity or 0) for node in known for side in (-1, 1)]
    return linear(ends, pad=0.02) if ends else None


def _node(canvas: Canvas, tree: Tree, box: _Box, x: float, top: float, spread: Scale | None, lit: bool) -> None:
    node, left = tree.outline.nodes[box.number], x - box.width / 2
    is_leaf = not isinstance(node, Split)
    own = colour_of(tree.classes.index(node.prediction)) if is_leaf and tree.classes else PALETTE[0]
    canvas.rect(
        left,
        top,
        box.width,
        box.height,
        mix(own, PAPER, 0.82) if is_leaf else PAPER,
        tip=", ".join(
            f"{value_text(label)}: {amount_text(n)}" for label, n in Counter(dict(node.counts)).most_common(MOST_VALUES)
        ),
        class_="node leaf" if is_leaf else "node split",
        rx=11 if is_leaf else 0,
        stroke=HIGHLIGHT if lit else mix(own, INK, 0.25) if is_leaf else MUTED,
        stroke_width=3 if lit else 1.2,
        stroke_dasharray="4 3" if box.facts[-1].endswith(" cut") else None,
    )
    y = top + PAD + LINE / 2 - 2
    for at, line in enumerate([*box.title, *box.facts]):
        is_title = at < len(box.title)
        canvas.text(
            x,
            y + LINE * at,
            line,
            "middle",
            size=12 if is_title else 11,
            bold=is_title,
            fill=INK if is_title else MUTED,
        )
    start, width, y = left + PAD, box.width - 2 * PAD, top + box.height - PAD - BAR
    total = fsum(node.counts.values())
    for label, weight in node.counts.items():
        if (length := width * weight / total) > 0.1:
            canvas.rect(start, y, length, BAR, colour_of(tree.classes.index(label)))
        start += length
    if spread and node.prediction is not None:
        sd = sqrt(node.impurity or 0)
        low, mean, high = (start + width * spread.share(node.prediction + side * sd) for side in (-1, 0, 1))
        canvas.rect(start, y + 3, width, 2, mix(FAINT, INK, 0.15))
        canvas.rect(low, y, high - low, BAR, PALETTE[4])
        canvas.rect(mean - 1, y - 1, 2, BAR + 2, INK)


def _legend(tree: Tree, boxes: list[_Box], has_path: bool) -> list[tuple[Key, str]]:
    shares = {box.missing == 1 for box in boxes if box.missing}
    signs = {True: "missing values go this way", False: "missing values go in part this way"}
    return [
        *((_missing_sign(kind), text) for kind, text in signs.items() if kind in shares),
        *[(stroke(HIGHLIGHT, width=3), "the row's path")] * has_path,
        *swatches(map(value_text, tree.classes)),
    ]

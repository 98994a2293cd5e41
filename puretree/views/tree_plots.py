"""Plots of what a tree has learned."""

from collections import Counter
from statistics import median_low
from typing import Any

from attrs import evolve

from puretree.analysis.domains import Interval
from puretree.analysis.regions import everything, shared_features
from puretree.analysis.walker import Walker
from puretree.base.errors import OptionError
from puretree.base.scalars import Value
from puretree.base.wording import amount_text, row_text, value_text
from puretree.data.table import Dataset, expect_dataset
from puretree.model.routing import prediction
from puretree.model.tree import Tree
from puretree.scoring.importances import importances as shares_of
from puretree.views.axes import Axes, bars, finish, linear, swatch
from puretree.views.data_plots import MOST_BARS, MOST_POINTS, class_marks, number_column, sampled, scatter_by_class
from puretree.views.svg import PALETTE, PAPER, Canvas, Picture, colour_of, mix

MOST_HELD_SHOWN = 6


def importances(tree: Tree) -> Picture:
    """Draw each feature's share of the tree's decrease in impurity."""
    ranked = Counter(shares_of(tree)).most_common(MOST_BARS)
    canvas = Canvas("Importances")
    stacks = [[(0, float(share))] for _, share in ranked]
    bars(canvas, [value_text(name) for name, _ in ranked], stacks, "share of the decrease in impurity", "{:.3f}".format)
    finish(
        canvas,
        "Importances",
        notes=[f"The first {len(ranked)} of {len(tree.features)} features." * (len(ranked) < len(tree.features))],
    )
    return canvas.picture()


def decision_regions(tree: Tree, data: Dataset, x: str, y: str) -> Picture:
    """Draw what the tree predicts over two number features, exactly, with the others at their median or mode."""
    if x == y:
        raise OptionError("x and y must be two different features")
    part, note = sampled(expect_dataset(data), MOST_POINTS)
    xs, ys = number_column(part, x), number_column(part, y)
    canvas = Canvas("Decision regions")
    across, up = (linear(cell for cell in cells if cell is not None) for cells in (xs, ys))
    axes = Axes(canvas, across, up, height=340)
    whole = everything(shared_features(tree), complete=True)
    held = {name: _typical(data.column(name), f.kind) for name, f in tree.tested.items() if name not in (x, y)}
    region = {name: whole[name].only(value) for name, value in held.items()}
    region |= {x: Interval(axes.x.low, axes.x.high), y: Interval(axes.y.low, axes.y.high)}
    cells: list[Any] = [
        (cell.region[x], cell.region[y], prediction(tree, cell.reach)) for cell in Walker().cells(tree, region)
    ]
    classes = (*tree.classes, *(label for label in data.classes if label not in tree.classes))
    shades = None if tree.classes else linear((guess for _, _, guess in cells), pad=0)

    def shade(guess: Value) -> str:
        return (
            mix(PAPER, PALETTE[1], 0.05 + 0.9 * shades.share(guess))
            if shades
            else mix(colour_of(classes.index(guess)), PAPER, 0.72)
        )

    for width, height, guess in cells:
        (left, top), (right, bottom) = axes.at(width.low, height.high), axes.at(width.high, height.low)
        canvas.rect(
            left, top, right - left, bottom - top, shade(guess), tip=value_text(guess), shape_rendering="crispEdges"
        )
    axes.frame(value_text(x), value_text(y), grid=False)
    scatter_by_class(axes, evolve(part, classes=classes), xs, ys)
    legend = [(swatch(shade(tick)), amount_text(tick)) for tick, _ in shades.ticks] if shades else class_marks(classes)
    shown = row_text(dict(list(held.items())[:MOST_HELD_SHOWN])) + " and so on" * (len(held) > MOST_HELD_SHOWN)
    finish(
        canvas,
        f"Predicted {value_text(tree.target)}",
        legend,
        [f"Held at the median or mode: {shown}." * bool(held), note],
    )
    return canvas.picture()


def _typical(cells: tuple[Value, ...], kind: str) -> Value:
    known = sorted(cell for cell in cells if cell is not None)
    return None if not known else median_low(known) if kind == "number" else Counter(known).most_common(1)[0][0]

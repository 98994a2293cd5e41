"""Two shapes that several plots share: bars, and a grid of shaded cells."""

from collections.abc import Callable, Sequence
from math import fsum

from puretree.views.axes import Axes, Scale, linear
from puretree.views.svg import INK, MUTED, PAPER, Canvas, colour_of, mix, text_width

BAR_STEP = 22


def bars(
    canvas: Canvas,
    names: Sequence[str],
    stacks: Sequence[Sequence[tuple[int, float]]],
    label: str,
    figure: Callable[[float], str],
) -> None:
    """Draw a horizontal bar for each name, stacked from (series, length) pairs."""
    totals = [fsum(length for _, length in stack) for stack in stacks]
    scale = linear([0, max(totals, default=0) or 1], pad=0, whole=all(total % 1 == 0 for total in totals))
    room = text_width(figure(scale.high), 11) + 12
    scale = scale._replace(high=scale.high * (1 + room / (440 - room)))
    axes = Axes(canvas, scale, Scale(0, 1, []), height=BAR_STEP * len(names) + 8)
    axes.frame(label, None)
    for at, (name, stack, total) in enumerate(zip(names, stacks, totals)):
        y, start = 4 + BAR_STEP * (at + 0.5), 0.0
        canvas.text(-6, y, name, "end")
        for series, length in stack:
            width = axes.width * scale.share(length)
            canvas.rect(start, y - 8, width, 16, colour_of(series), tip=figure(length))
            start += width
        canvas.text(start + 4, y, figure(total), size=11, fill=MUTED)


def grid(canvas: Canvas, names: Sequence[str], cells: Sequence[Sequence[tuple[str, str, float]]]) -> float:
    """Draw a square of (text, colour, strength from 0 to 1) cells, named down and across, and return its size."""
    widest = max(text_width(text, 11) for row in cells for text, _, _ in row)
    size = max(widest + 6, min(64, 420 / len(names)), 20)
    upright = max(map(text_width, names)) > size - 4
    for down, (name, row) in enumerate(zip(names, cells)):
        canvas.text(-6, size * (down + 0.5), name, "end")
        canvas.text(
            size * (down + 0.5),
            size * len(names) + (6 if upright else 11),
            name,
            "end" if upright else "middle",
            upright=upright,
        )
        for across, (text, colour, strength) in enumerate(row):
            if strength:
                canvas.rect(size * across, size * down, size, size, mix(PAPER, colour, strength), stroke=PAPER)
            if text:
                canvas.text(
                    size * (across + 0.5),
                    size * (down + 0.5),
                    text,
                    "middle",
                    size=11,
                    fill=PAPER if strength > 0.75 else INK,
                )
    canvas.rect(0, 0, size * len(names), size * len(names), "none", stroke=MUTED, stroke_width=0.8)
    return size * len(names)

"""A page as a value, and the few kinds of part that it is made of. Text goes in as elements, so it stays text."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from attrs import frozen

from puretree.base.printable import Block, Grid, blocks_element
from puretree.views.svg import Markup, Picture

_STYLE = """
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1280px; margin: 1.5em auto; padding: 0 1em; }
h1, p, li { overflow-wrap: anywhere; }
h1 { font-size: 1.7em; line-height: 1.2; }
h2 { border-bottom: 1px solid #8886; margin-top: 1.6em; }
h3 { font-size: 1em; margin-bottom: 0; }
p, ul { max-width: 58em; }
ul { padding-left: 1.2em; font-size: 1.1em; }
table { border-collapse: collapse; margin: 0.8em 0; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; border-bottom: 1px solid #8884; white-space: pre-wrap; vertical-align: top; }
figure { display: inline-block; vertical-align: top; margin: 6px 6px 6px 0; max-width: 100%; overflow-x: auto; }
figure svg { display: block; border-radius: 6px; max-width: 100%; height: auto; }
div { overflow-x: auto; }
summary { cursor: pointer; margin: 0.6em 0; }
.cards .left { text-align: left; }
.cards .right { text-align: right; }
.cards td.right { white-space: pre; }
.cards .head { overflow-wrap: break-word; }
.lines { font: 13px/1.4 ui-monospace, monospace; margin: 0.6em 0; }
.lines p { margin: 0; max-width: none; white-space: pre-wrap; padding-left: 2ch; text-indent: -2ch; }
.lines div { border-left: 1px solid #8886; padding-left: 1.5ch; overflow: visible; }
@media (max-width: 700px), print {
  body > figure svg { min-width: 0 !important; }
  th, td { padding: 2px 5px; }
  details.unfolds::details-content { content-visibility: visible; }
}
@media screen and (max-width: 700px) {
  h1 { font-size: 1.4em; }
  ul { font-size: 1em; }
  table:not(.cards) { font-size: 11px; }
  .cards tr { display: flex; flex-wrap: wrap; padding: 6px 0; border-bottom: 1px solid #8886; }
  .cards thead { display: none; }
  .cards td { border: 0; padding: 0 1em 0 0; }
  .cards td::before { content: attr(data-name) " "; opacity: 0.65; }
  .cards .head { order: -1; flex-basis: 100%; background: #8882; padding: 2px 4px; overflow-wrap: anywhere; }
  .cards .head::before { content: none; }
}
@media print {
  :root { color-scheme: light; }
  body { font-size: 12px; margin: 0; padding: 0; orphans: 1; widows: 1; }
  table, .lines { font-size: 10px; }
  div, figure { overflow: visible; }
  figure svg { zoom: 0.68; }
  figure, tr { break-inside: avoid; }
  h2, h3, summary { break-after: avoid; }
  details:not([open], .unfolds) { display: none; }
}
"""


@frozen
class Page(Markup):
    """An HTML page that needs nothing outside itself, and which a notebook shows."""

    suffix = "html"

    def _repr_html_(self) -> str:
        return _markup(Element("iframe", srcdoc=self.markup, sandbox="", style="width:100%;height:700px;border:0"))


def page(title: str, parts: Iterable[str]) -> Page:
    head = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">',
        f"{tag('title', title)}<style>{_STYLE}</style></head><body>{tag('h1', title)}",
    ]
    return Page("\n".join([*head, *parts, "</body></html>\n"]))


def _markup(element: Element) -> str:
    return tostring(element, encoding="unicode", method="html")


def tag(name: str, text: str) -> str:
    element = Element(name)
    element.text = text
    return _markup(element)


def bullets(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(tag('li', text) for text in texts)}</ul>"


def figure(picture: Picture) -> str:
    return f"<figure>{picture}</figure>"


def blocks(parts: Sequence[Block]) -> str:
    return _markup(blocks_element(parts))


def folded(summary: str, markup: str, *, unfolds: bool = False) -> str:
    """Hide a part behind its summary. One that `unfolds` is shown on a phone and on paper, where pictures are small."""
    start = '<details class="unfolds">' if unfolds else "<details>"
    return f"{start}{tag('summary', summary)}{markup}</details>"


def cards(grid: Grid, head: str) -> str:
    """Return a table whose rows are cards on a phone, each headed by its cell in the `head` column."""
    holder = Element("div")
    table = SubElement(holder, "table", {"class": "cards"})
    top, body = SubElement(table, "thead"), SubElement(table, "tbody")  # In print, each page repeats the top.
    for part, kind, line in [(top, "th", grid.header), *((body, "td", row) for row in grid.rows)]:
        cells = SubElement(part, "tr")
        for at, (name, cell) in enumerate(zip(grid.header, line)):
            style = "left head" if name == head else "left" if at < grid.left else "right"
            SubElement(cells, kind, {"class": style, "data-name": name}).text = cell
    return _markup(holder)


def indented(text: str, indent: str = "|   ") -> str:
    """Return lines that start with so many `indent`s as nested blocks, in which a long line can wrap."""
    levels = [Element("div", {"class": "lines"})]
    for line in text.split("\n"):
        depth = 0
        while line.startswith(indent):
            line, depth = line.removeprefix(indent), depth + 1
        del levels[depth + 1 :]
        while len(levels) <= depth:
            levels.append(SubElement(levels[-1], "div"))
        SubElement(levels[-1], "p").text = line
    return _markup(levels[0])

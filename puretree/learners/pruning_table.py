"""The sizes that cross-validation tried for a tree."""

from collections.abc import Iterator

from attrs import astuple, field, frozen

from puretree.base.printable import Block, Grid, Printable
from puretree.base.wording import amount_text
from puretree.model.tree import Tree


@frozen
class PruningRow:
    """One subtree: the alpha that was tried for it, and its mean loss on held-out rows.

    `smoothing` is how many rows' worth each node leans on its parent, for a learner that smooths.
    """

    alpha: float
    n_leaves: int
    error: float
    standard_error: float
    smoothing: float | None = None


@frozen
class PruningTable(Printable):
    """The subtrees from largest to smallest, the position of the chosen one, that tree, and the loss's name."""

    rows: tuple[PruningRow, ...]
    chosen: int
    tree: Tree = field(repr=False)
    measure: str = "error rate"

    def __iter__(self) -> Iterator[PruningRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> PruningRow:
        return self.rows[position]

    def blocks(self) -> list[Block]:
        header = ["", "alpha", "leaves", f"cross-validated {self.measure}", "standard error"]
        if self.rows[0].smoothing is not None:
            header.append("smoothing")
        lines = [
            ["chosen" if at == self.chosen else "", *(amount_text(x) for x in astuple(row) if x is not None)]
            for at, row in enumerate(self.rows)
        ]
        return [Grid(header, lines)]

"""What the commands, pictures and page say of a model as a whole."""

from puretree.base.wording import amount_text, count_text, value_text
from puretree.model.forest import Model

MOST_COSTS_SHOWN = 6


def size_text(model: Model) -> str:
    """Write how large a model is.

    >>> from puretree import Forest, Leaf, Tree
    >>> size_text(Tree(Leaf("a"))), size_text(Forest([Tree(Leaf("a"))] * 2))
    ('1 leaf, depth 0', '2 trees, with 2 leaves in all and a depth of up to 0')
    """
    leaves = count_text(model.n_leaves, "leaf", "leaves")
    if len(model.trees) == 1:
        return f"{leaves}, depth {model.depth}"
    return f"{len(model.trees)} trees, with {leaves} in all and a depth of up to {model.depth}"


def noun(model: Model) -> str:
    return "tree" if len(model.trees) == 1 else "forest"


def remarks(model: Model) -> list[str]:
    """Return the sentences that a reader needs beside the model's predictions."""
    found = [] if model.tested else [f"Nothing was found: the {noun(model)} gives every row the same answer."]
    if model.trees[0].class_weight is not None:
        found.append("Predictions and probabilities follow class weights. Counts are of real rows.")
    if model.costs is None:
        return found
    if (label := model.trees[0].favoured) is not None and len(model.classes) == 2:
        other = model.tie_order[1]
        alarm = model.costs.get((other, label), 1) - model.costs.get((other, other), 0)
        miss = model.costs.get((label, other), 1) - model.costs.get((label, label), 0)
        if alarm >= 0 and miss >= 0 and alarm + miss:
            at = amount_text(100 * alarm / (alarm + miss), digits=6)
            return [*found, f"It predicts {value_text(label)} wherever its probability is at least {at}%."]
    costs = [
        f"{value_text(true)} taken for {value_text(guess)} costs {amount_text(cost)}"
        for (true, guess), cost in model.costs.items()
    ]
    rest = "and so on" if len(costs) > MOST_COSTS_SHOWN else "any other error costs 1"
    listed = "; ".join([*costs[:MOST_COSTS_SHOWN], rest])
    return [*found, f"It predicts the class with the least expected cost: {listed}."]

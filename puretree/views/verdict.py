"""How good a model is against guessing, in sentences for someone who knows none of the scores by name."""

from math import fsum

from puretree.base.wording import amount_text, value_text
from puretree.scoring.scores import ClassScores, NumberScores, Scores
from puretree.views.chance_plots import gains_curve

TOP = 0.1


def verdict(scores: Scores) -> list[str]:
    """Return a few sentences, the most telling first.

    >>> from puretree import score
    >>> verdict(score("aabb", "abbb"))
    ['It is right on 75.0% of the rows. Always guessing a is right on 50.0%.']
    """
    if isinstance(scores, NumberScores):
        return [
            f"Its predictions are off by {amount_text(scores.mae)} on average.",
            f"They have {_saving(scores.r2)} always guessing the mean (R² {scores.r2:.3f}).",
        ]
    commonest = value_text(scores.commonest)
    accuracy = f"It is right on {scores.accuracy:.1%} of the rows. Always guessing {commonest} is right on"
    if scores.is_lopsided:
        found = [*_on_the_rare_class(scores), f"{accuracy} {scores.baseline:.1%}, so accuracy says little here."]
    else:
        found = [f"{accuracy} {scores.baseline:.1%}."]
    if scores.brier_skill is not None:
        found.append(f"Its probabilities have {_saving(scores.brier_skill)} always giving the classes' shares.")
    if scores.costs is not None:
        guess, cost = scores.cheapest_guess
        found.append(
            f"Its predictions cost {amount_text(scores.mean_cost or 0)} a row. "
            f"Always guessing {value_text(guess)} costs {amount_text(cost)}."
        )
    return found


def _saving(skill: float) -> str:
    if round(skill, 3) == 0:
        return "as much squared error as"
    return f"{abs(skill):.1%} {'less' if skill > 0 else 'more'} squared error than"


def _on_the_rare_class(scores: ClassScores) -> list[str]:
    label = scores.rarer
    if label not in scores.roc:
        even = 1 / len(scores.support)
        return [f"It finds {scores.balanced_accuracy:.1%} of a class on average. Guessing finds {even:.1%}."]
    name, caught = value_text(label), gains_curve(scores, label).height(TOP)
    found = [
        f"{1 - scores.baseline:.1%} of the rows are {name}. The {TOP:.0%} of rows that it ranks highest hold "
        f"{caught:.0%} of them, where guessing would find {TOP:.0%}."
    ]
    if flagged := fsum(row[label] for row in scores.confusion.values()):
        found.append(
            f"It predicts {name} for {flagged / scores.weight:.1%} of the rows, and so finds "
            f"{scores.recall.per_class[label]:.0%} of those that are. "
            f"{scores.precision.per_class[label]:.1%} of these predictions are right."
        )
    return found

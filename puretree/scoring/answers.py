"""A model's answers for the rows of a table, as scoring takes them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from puretree.base.scalars import Value
from puretree.data.table import Dataset
from puretree.model.answers import Shares, merits, winner
from puretree.model.forest import Model
from puretree.model.routing import Reach, prediction, probabilities
from puretree.predicting.inputs import table_rows
from puretree.predicting.plans import predictor
from puretree.predicting.tables import MOST_REMEMBERED, each_row, predict


class Answered(NamedTuple):
    """Each row's prediction and, for classes, its probabilities. Rows that end alike may share one mapping."""

    predictions: Sequence[Value]
    probabilities: Sequence[Shares]


def answer_rows(model: Model, data: Dataset) -> Answered:
    """Send each row down once, for both its prediction and its probabilities."""
    if not model.classes:
        return Answered(predict(model, data), ())

    @lru_cache(MOST_REMEMBERED)
    def answer(*reached: Reach) -> tuple[Value, Shares]:
        return prediction(model, *reached), probabilities(model, *reached)

    reaches = predictor(model).reaches
    pairs = each_row(lambda row: answer(*reaches(row)), table_rows(model, data))
    return Answered([guess for guess, _ in pairs], [shares for _, shares in pairs])


def following_costs(model: Model, answered: Answered) -> Answered:
    """Return the answers of other trees as they would be if those had this model's threshold or costs."""
    if model.costs is None:
        return answered
    distinct = {id(shares): shares for shares in answered.probabilities}
    labels = {key: winner(merits(row, model.classes, model.costs), model.tie_order) for key, row in distinct.items()}
    return Answered([labels[id(shares)] for shares in answered.probabilities], answered.probabilities)

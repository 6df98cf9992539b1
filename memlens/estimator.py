"""The word model for scikit-learn. It is apart from the API, since scikit-learn loads slowly."""

from collections.abc import Sequence

from core.models.words import regressor
from memlens.notebook import Explanation


class WordRegressor(regressor.WordRegressor):
    __doc__ = regressor.WordRegressor.__doc__

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one item, from one caption or several. A notebook draws the result."""
        return Explanation(**vars(super().explain(captions)))

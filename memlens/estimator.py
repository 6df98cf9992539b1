"""`WordRegressor`, the word model as a scikit-learn estimator that can explain its scores.

It is separate from `memlens.api`, since scikit-learn loads slowly.
"""

from collections.abc import Sequence
from functools import lru_cache

from sklearn.utils.validation import check_is_fitted

from core.explain.origin import Origin
from core.explain.word_explainer import WordExplainer
from core.models.words.regressor import TARGET, LexiconRegressor, as_videos
from core.models.words.word_model import WordModel
from memlens.notebook import Explanation


class WordRegressor(LexiconRegressor):
    __doc__ = LexiconRegressor.__doc__

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one item, from one caption or several. A notebook draws the result."""
        check_is_fitted(self)
        explainer = _explainer(self.model_, tuple(self.human_quantiles_))
        return Explanation(**vars(explainer.explain(as_videos([captions])[0])))


@lru_cache(maxsize=4)
def _explainer(model: WordModel, quantiles: tuple[float, ...]) -> WordExplainer:
    return WordExplainer(model, Origin("the training data", TARGET, "lexicon", list(quantiles)))

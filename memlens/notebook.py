"""Results that draw themselves in a notebook."""

from core.explain import explanation
from core.render.html import render


class Explanation(explanation.Explanation):
    """One video's captions, words and figures, with the fields of `score --format json`."""

    def _repr_html_(self) -> str:
        return render("standalone", self)

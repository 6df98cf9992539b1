"""Writes the text of a word's card: its contribution to one caption, and its evidence.

The Score page and reports show it.
"""

from dataclasses import dataclass

from core.explain import wording
from core.explain.evidence import Evidence, TermVerdict
from core.explain.explanation import VideoExplanation
from core.explain.figures import rounded

WHY_NOTHING = {
    "ignored": "This model gives a function word no share of the score.",
    "unknown": "The model does not know this word, so it counts for nothing.",
    "negated": "The caption says that this is not shown, so it counts for nothing.",
    "withheld": wording.WITHHELD,
    "name": wording.NAMES,
}
USED_DIFFERENTLY = (
    "It seems to be used differently here than in most training captions, so their videos are no "
    "evidence for this."
)
OPPOSITE_SIGNS = "The two point opposite ways because"
CREDITS_OTHERS = "the model puts that difference down to the words that come with this one."
READS_CONTEXT = "the model reads it together with the rest of this caption."
NO_EVIDENCE = "A black box has no evidence for a word. Choose a word model to see it."


@dataclass(frozen=True)
class WordCard:
    """What a word adds to this caption, and how its training videos scored.

    Attributes:
        text: The word as it was typed.
        term: The word as the model knows it. Empty if the model has no page for it.
        here: What it adds to this caption.
        elsewhere: Its evidence, or why there is none.
    """

    text: str
    term: str
    here: str
    elsewhere: str = ""


def word_card(explanation: VideoExplanation, position: int, evidence: Evidence | None) -> WordCard:
    """Returns the card of the word at `position`, with all its uses in the text added up.

    `evidence` is None for a model that has no table of word weights.
    """
    word, model = explanation.words[position], explanation.model
    if explanation.exact and not word.known:
        return WordCard(word.text, "", WHY_NOTHING[word.status])
    shown = rounded(explanation, model.format.digits).words
    uses = [
        one.contribution for one in shown if one.term == word.term and one.status == word.status
    ]
    total = round(sum(uses), model.format.digits)
    subject = "it counts" if len(uses) == 1 else f"its {len(uses)} uses count"
    here = f"In this caption {subject} for {model.format.amount(total)}."
    if evidence is None:
        return WordCard(word.text, "", here, NO_EVIDENCE)
    if word.term in explanation.used_differently:
        return WordCard(word.text, word.term, here, USED_DIFFERENTLY)
    elsewhere = evidence.videos_sentence(model)
    if total * evidence.lead < 0 and evidence.verdict is not TermVerdict.ESTIMATED:
        why = CREDITS_OTHERS if evidence.weight * evidence.lead < 0 else READS_CONTEXT
        elsewhere += f" {OPPOSITE_SIGNS} {why}"
    elif evidence.stable and total:
        elsewhere += " The pattern is stable."
    return WordCard(word.text, word.term, here, elsewhere)

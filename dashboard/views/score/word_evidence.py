"""The clicked word on the Score page, and its evidence."""

from core.explain import wording
from core.explain.evidence import evidence_for, related_evidence
from core.explain.explanation import Explanation
from core.explain.figures import rounded
from core.models.text_model import TextModel
from core.models.words.word_model import WordModel
from core.render.html import render
from core.text.wordlists import FUNCTION_WORDS
from dashboard import ui
from dashboard.store import Context

WHY_NOTHING = {
    "ignored": "This model skips function words",
    "unknown": "The model does not know this word",
    "negated": "The caption says that this is not shown",
}


def chosen_position(explanation: Explanation, clicked: str) -> int | None:
    """The clicked word, else the content word that matters most."""
    words = explanation.words
    if clicked.isdecimal() and int(clicked) < len(words):
        return int(clicked)
    content = [position for position, word in enumerate(words) if word.term not in FUNCTION_WORDS]
    return max(content, key=lambda position: abs(words[position].contribution), default=None)


def show(
    context: Context, model: TextModel, explanation: Explanation, position: int | None
) -> None:
    """Draws what the word at `position` adds, and its evidence."""
    if position is None or explanation.score is None:
        ui.note("Words that the model knows show their evidence here.")
        return
    word = explanation.words[position]
    ui.heading(f"“{word.text}”")
    ui.say(f"{_share(explanation, position, context.digits)} Click another word for its evidence.")
    if not isinstance(model, WordModel):
        ui.say("A black box has no weight for a word. Choose a word model to see its evidence.")
        return
    if not word.known:
        ui.say(f"{WHY_NOTHING[word.status]}, so it counts for nothing.")
        return
    show_evidence(model, word.term, with_kin=False)


def _share(explanation: Explanation, position: int, digits: int) -> str:
    """The evidence is of the word alone, so what its phrases add is told apart."""
    total = rounded(explanation, digits).words[position].contribution
    from_phrases = round(explanation.from_phrases[position], digits)
    share = f"In this caption it counts for {ui.figure(total, digits, True)}"
    if not from_phrases:
        return f"{share}."
    return (
        f"{share}: {ui.figure(total - from_phrases, digits, True)} by itself, and "
        f"{ui.figure(from_phrases, digits, True)} from phrases with its neighbours."
    )


def show_evidence(model: WordModel, term: str, with_kin: bool) -> None:
    """Draws a term's verdict and weight. `with_kin` sets other words for people beside it."""
    evidence, kin = evidence_for(model.terms, [term]), related_evidence(model.terms, term)
    ui.say(evidence[0].sentence)
    ui.note(model.arithmetic.weight_meaning)
    rows = kin if kin and with_kin else evidence
    ui.html(render("weights", rows, model.facts[0], term, ui.word_url))
    if kin:
        ui.note(wording.PEOPLE_CAVEAT)

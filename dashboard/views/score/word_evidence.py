"""The Score page's card for the clicked word, with its evidence."""

from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.figures import headline_words, rounded
from core.explain.vocabulary import NOT_A_SCENE
from core.render.html import render
from core.text.people import is_about_people, people_group
from core.text.wordlists import MINOR_WORDS
from dashboard import ui

# A stable word's card opens first if the word adds at least this share of what the strongest does.
MIN_SHARE = 1 / 3


def chosen_position(explanation: VideoExplanation, clicked: str) -> int | None:
    """Returns the index of the word whose card opens, or None.

    That is the clicked word. With no click it is the headline's word, or the one that matters most,
    preferably one that is well supported and not about people. Text that is no scene then has none.
    """
    words = explanation.words
    if clicked.isdecimal() and int(clicked) < len(words):
        return int(clicked)
    if NOT_A_SCENE in explanation.flags:
        return None
    if named := "".join(headline_words(rounded(explanation, explanation.model.format.digits))):
        return [word.text for word in words].index(named)
    sizes = {
        position: abs(word.contribution)
        for position, word in enumerate(words)
        if word.known and word.term not in MINOR_WORDS and word.term not in explanation.never_named
    }
    least = MIN_SHARE * max(sizes.values(), default=0)
    strong = sorted((at for at in sizes if sizes[at] >= least), key=lambda at: -sizes[at])
    supported = {term for term in explanation.well_supported if not is_about_people(term)}
    borne_out = [at for at in strong if words[at].term in supported]
    return next(iter(borne_out or strong), None)


def is_of_people(explanation: VideoExplanation, position: int | None) -> bool:
    """Returns whether the card at `position` is that of a word for people."""
    return position is not None and bool(people_group(explanation.words[position].term))


def show(model: Explainer, explanation: VideoExplanation, position: int | None) -> None:
    """Draws what the word at `position` adds, and how its videos scored."""
    if position is None or explanation.score is None:
        ui.note("Words that the model knows show their evidence here.")
        return
    card = model.card(explanation, position)
    link = ui.Link("Its weight and rank, on Words", ui.word_url(card.term)) if card.term else None
    ui.html(render("word_card", card, link), "card")

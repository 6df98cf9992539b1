"""The clicked word on the Score page, and its evidence."""

from core.arrays import Floats
from core.explain import wording
from core.explain.evidence import Evidence, evidence_for, rank_sentence, ranked_weights
from core.explain.explanation import Explanation
from core.explain.figures import rounded
from core.models.text_model import TextModel
from core.models.words.linear_model import LinearWordModel
from core.models.words.word_model import WordModel
from core.render.html import render
from core.store.run_records import StoredRun
from core.text.people import people_group
from core.text.wordlists import MINOR_WORDS
from dashboard import store, ui
from dashboard.store import Context

WHY_NOTHING = {
    "ignored": "This model gives a function word no share of the score.",
    "unknown": "The model does not know this word, so it counts for nothing.",
    "negated": "The caption says that this is not shown, so it counts for nothing.",
    "withheld": wording.WITHHELD,
    "name": wording.NAMES,
}
# A stable word's card opens first if the word adds at least this share of what the strongest does.
MIN_SHARE = 1 / 3


def chosen_position(model: TextModel, explanation: Explanation, clicked: str) -> int | None:
    """Returns the clicked word.

    Otherwise the one that matters most, with a preference for stable ones.
    """
    words = explanation.words
    if clicked.isdecimal() and int(clicked) < len(words):
        return int(clicked)
    sizes = {
        position: abs(word.contribution)
        for position, word in enumerate(words)
        if word.known and word.term not in MINOR_WORDS and word.term not in explanation.never_named
    }
    least = MIN_SHARE * max(sizes.values(), default=0)
    strong = sorted((at for at in sizes if sizes[at] >= least), key=lambda at: -sizes[at])
    terms = [words[at].term for at in strong]
    found = evidence_for(model.terms, terms) if isinstance(model, WordModel) else []
    leads = {one.term: one.lead for one in found if one.stable}
    borne_out = [at for at in strong if leads.get(words[at].term, 0) * words[at].contribution > 0]
    return next(iter(borne_out or strong), None)


def is_of_people(explanation: Explanation, position: int | None) -> bool:
    """Returns whether the card at `position` is that of a word for people."""
    return position is not None and bool(people_group(explanation.words[position].term))


def show(
    context: Context, model: TextModel, explanation: Explanation, position: int | None
) -> None:
    """Draws what the word at `position` adds, and its evidence."""
    if position is None or explanation.score is None:
        ui.note("Words that the model knows show their evidence here.")
        return
    word, digits = explanation.words[position], context.digits
    ui.heading(f"“{word.text}”")
    if not isinstance(model, WordModel):
        ui.say(
            _share(model, explanation, position, digits),
            "A black box has no weight for a word. Choose a word model to see its evidence.",
        )
    elif model.is_used_differently(explanation, position):
        usual = evidence_for(model.terms, [word.term])[0].weight
        ui.say(
            f"It seems to be used differently here. {_share(model, explanation, position, digits)}",
            f"In other captions it usually counts for {ui.figure(usual, digits, True)}, so the "
            "evidence from those may not apply.",
        )
        ui.links(ui.Link("See its usual use", ui.word_url(word.term)))
    elif word.known:
        evidence = evidence_for(model.terms, [word.term])[0]
        share = _share(model, explanation, position, digits)
        ui.say(evidence.sentence(explanation.model), share)
        ui.html(render("weights", [evidence], explanation.model, None, ui.word_url), "weight")
        ui.note(f"{rank_of(context, model, evidence)} Click another word for its evidence.")
    else:
        ui.say(WHY_NOTHING[word.status])


def rank_of(context: Context, model: WordModel, evidence: Evidence) -> str:
    """Says where a word stands among the model's words."""
    run = context.built.run(model.origin.run, context.target)
    return rank_sentence(evidence, _ranked_weights(run))


@store.cached
def _ranked_weights(run: StoredRun) -> Floats:
    return ranked_weights(run.terms)


def _share(model: TextModel, explanation: Explanation, position: int, digits: int) -> str:
    """Returns a sentence on what the word adds to this caption.

    The evidence is of the word alone, so what its company adds is told apart.
    """
    total = rounded(explanation, digits).words[position].contribution
    from_interactions = round(explanation.from_interactions[position], digits)
    share = f"In this caption it counts for {ui.figure(total, digits, True)}"
    if not from_interactions or not isinstance(model, LinearWordModel):
        return f"{share}."
    partner = model.strongest_partner(explanation, position)
    return (
        f"{share}: {ui.figure(total - from_interactions, digits, True)} by itself, and "
        f"{ui.figure(from_interactions, digits, True)} from the words around it, above all "
        f"“{partner.text}”."
    )

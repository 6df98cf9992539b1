"""The clicked word on the Score page: its evidence, and other things to show."""

from core.explain import wording
from core.explain.additive import AdditiveScorer
from core.explain.evidence import evidence_for, related_evidence
from core.explain.explanation import Explanation
from core.explain.html import render
from core.explain.scorer import Scorer
from core.explain.whatif import PERSON, describes_a_person, what_ifs
from core.text.wordlists import FUNCTION_WORDS
from dashboard import state, ui
from dashboard.store import Context


def chosen_position(explanation: Explanation) -> int | None:
    """The clicked word, else the content word that matters most."""
    words = explanation.words
    if (clicked := state.get("word")).isdecimal() and int(clicked) < len(words):
        return int(clicked)
    content = [position for position, word in enumerate(words) if word.term not in FUNCTION_WORDS]
    return max(content, key=lambda position: abs(words[position].contribution), default=None)


def show(context: Context, scorer: Scorer, explanation: Explanation, position: int | None) -> None:
    ui.note("Click any word above to see its evidence.")
    if position is None:
        return
    word = explanation.words[position]
    ui.heading(f"“{word.text}”")
    if not isinstance(scorer, AdditiveScorer):
        ui.say(
            "A black box has no weight for a word. Choose a word model to see evidence and "
            "what-ifs."
        )
        return
    if not word.known:
        reason = (
            "This model skips function words"
            if word.status == "ignored"
            else "The model does not know this word"
        )
        ui.say(f"{reason}, so it counts for nothing.")
        return
    show_evidence(scorer, word.term)
    if describes_a_person(explanation, position):
        ui.note(f"No what-ifs for a word that may describe a person: {PERSON}")
        return
    ui.section("What if the video showed something else?")
    if not (options := what_ifs(scorer, explanation, position)):
        ui.note(
            "No related thing is common enough in the training videos. Edit the caption to try "
            "your own."
        )
        return
    rows = [
        (
            ui.Link(option.word, state.link("score", caption=option.text, word=position)),
            ui.figure(option.score, context.digits),
            ui.figure(option.change, context.digits, sign=True),
            "within noise" if option.within_noise else "a clear difference",
        )
        for option in options
    ]
    ui.table(["Instead", "#Score", "#Change", ""], rows)
    ui.note("These are other videos to make. Rewording a caption changes nothing that viewers see.")


def show_evidence(scorer: AdditiveScorer, term: str) -> None:
    evidence, related = evidence_for(scorer.run, [term]), related_evidence(scorer.run, term)
    ui.say(evidence[0].sentence)
    ui.html(render("weights", related or evidence, scorer.facts[0], term, ui.word_url))
    if related:
        ui.note(wording.PEOPLE_CAVEAT)

"""The sentences that describe scores and accuracy on pages, in reports and in the terminal."""

from collections.abc import Sequence

from core.data.dataset import TARGET_LABELS
from core.data.mediaeval import MEMENTO_SOURCE
from core.errors import counted
from core.evaluation.fidelity import Fidelity
from core.evaluation.findings import Explained
from core.evaluation.variance import ErrorProfile
from core.evaluation.verdicts import NEGLIGIBLE, WEAK_BELOW
from core.explain.explanation import ModelFacts, VideoExplanation
from core.explain.figures import Edit
from core.explain.score_format import ScoreFormat

MODEL_LABELS = {
    "contextual": "our contextual model",
    "lexicon": "our word model",
    "explainable": "the paper's model",
    "semantic": "the black box",
}
PAPER_RUNS = {
    "explainable": 1,
    "fusion-tva": 2,
    "fusion-tv": 3,
    "perplexity": 4,
    "fusion-combined": 5,
}
PEOPLE_CAVEAT = (
    "These weights describe videos in one data set, as its caption writers saw them. They do not "
    "show that casting changes recall: such videos also differ in framing, setting and action."
)
WITHHELD = (
    "Listed words that can categorise people, as by race, religion or looks, count only where "
    "they describe a food, an animal, a plant or an object."
)
NAMES = "A name counts for nothing. Describe what is seen instead."
REPEATED = "A repeated word is read in each place, so its uses may point opposite ways."
APPROXIMATE = "Approximate: each figure is what the score loses when that word is left out."
MACHINE_CAPTIONS = (
    "Accuracy from machine-written captions has not been measured on video, and the words do not "
    "see motion, sound or editing."
)
WITHIN_FOLDS = (
    "Out-of-fold correlations are taken within each fold, since pooling the folds biases them low. "
    "One Spearman correlation over all of a run's predictions will differ."
)
ADVICE_CAVEAT = "These are differences between real videos. They promise no new score."
NO_WINNER = (
    "The films share one axis. Their shots can be compared, but no film has a score or wins."
)
SHOTS_ALONE = "Each shot is scored as a short video by itself, so the whole film has no score."
THE_PAPER = (
    "The paper is “Exploring Multimodality, Perplexity and Explainability for Memorability "
    "Prediction” (Reboud, Harrando, Laaksonen and Troncy, MediaEval 2021)."
)
OUR_FIGURES = (
    "Its figures are on a test set whose scores are not public. Ours are out-of-fold on the "
    "training videos, in Spearman correlation unless a row says otherwise."
)
VERDICT_RULE = (
    "A gain is shown by a paired interval above zero, and otherwise ruled out by one below "
    f"{NEGLIGIBLE}. Weak means within ±{WEAK_BELOW}."
)


def model_label(run: str) -> str:
    """Returns a run's name for a layperson."""
    return MODEL_LABELS.get(run, run)


def percent(chance: float) -> str:
    """Returns a chance as a percentage. It is never 0% or 100%, which no model here can promise."""
    return "under 1%" if chance < 0.01 else f"{min(chance, 0.99):.0%}"


def edit_phrase(edit: Edit) -> str:
    """Returns an edit in words, such as added “dog”."""
    if edit.before and edit.after:
        return f"“{edit.before}” → “{edit.after}”"
    return f"added “{edit.after}”" if edit.after else f"removed “{edit.before}”"


def difference_phrase(difference: float, model: ModelFacts) -> str:
    """Returns a difference in human score, such as "were recognised 4 points more often"."""
    size = model.format.size(difference)
    if is_recognition(model):
        return f"were recognised {size} {'more' if difference > 0 else 'less'} often"
    return f"scored {size} {'higher' if difference > 0 else 'lower'}"


def is_recognition(model: ModelFacts) -> bool:
    """Returns whether its scores are known to be shares of viewers who recognise a video."""
    return model.target in TARGET_LABELS and model.format.is_percent


def score_sentence(score: float, model: ModelFacts) -> str:
    """Says a score in words, beside the average."""
    if not is_recognition(model):
        return f"The {average_label(model)} scores {model.format.score(model.average)}."
    ours, average = (model.format.score(one).removesuffix("%") for one in (score, model.average))
    return f"About {ours} in 100 viewers would recognise it; the average is {average}."


def standing_sentence(explanation: VideoExplanation) -> str:
    """Says how a score ranks, without a second percentage beside it."""
    model = explanation.model
    if model.fidelity or not model.format.is_percent or explanation.score is None:
        return rank_sentence(explanation)
    gap = round(explanation.score, model.format.digits) - round(model.average, model.format.digits)
    return f"{model.format.size(gap)} {'below' if gap < 0 else 'above'} the {average_label(model)}."


def trust_sentence(pairs_right: float, panel: float | None, model: ModelFacts) -> str:
    """Says how often a model orders two held-out videos right, and how many viewers match it."""
    better = "was remembered better" if model.target in TARGET_LABELS else "scored higher"
    viewers = round(panel or 0)
    as_good = f", which is as good as asking {counted(viewers, 'viewer')}" if viewers else ""
    return (
        f"Of two real {item_noun(model)}s, this model picks the one that {better} "
        f"{percent(pairs_right)} of the time{as_good}."
    )


def together_sentence(together: VideoExplanation, alone: Sequence[VideoExplanation]) -> str:
    """Says why a combined score lies outside those of its wordings. Empty if it does not."""
    digits = together.model.format.score_digits
    scores = [round(one.score, digits) for one in alone if one.score is not None]
    if together.score is None or len(scores) < 2:
        return ""
    if min(scores) <= round(together.score, digits) <= max(scores):
        return ""
    how = "higher" if together.score > max(scores) else "lower"
    each = "either" if len(scores) == 2 else "any"
    if not together.model.baseline_is_average:
        return f"Together they score {how} than {each}, since this model reads them as one text."
    return (
        f"Together they score {how} than {each}: one wording is kept near the average, as it may "
        "mislead, and several that agree are trusted further."
    )


def meaning_sentence(target: str) -> str:
    """Says what a score of this target means."""
    if target not in TARGET_LABELS:
        return f"The score predicts this data set's own measure, '{target}', from an item's text."
    delay = "days" if target == "long" else "minutes"
    return (
        "A memorability score is the share of people who recognise a video when they see it "
        f"again {delay} later."
    )


def scope_sentence(model: ModelFacts) -> str:
    """Says what a client must not read into a score. Empty for a user's own measure."""
    delay = "days" if model.target == "long" else "minutes"
    shot = "three-second shot" if model.terms_of_use == MEMENTO_SOURCE else "short shot"
    scope = (
        f"This predicts whether a {shot} is recognised {delay} later. It does not "
        "predict whether an advert, or its brand, is recalled."
    )
    return scope if model.target in TARGET_LABELS else ""


def wording_sentence(gap: float, model: ModelFacts) -> str:
    """Says that a difference in score below `gap` may be only wording."""
    return (
        "Rewording alone does as much: two people's captions of one video usually differ by "
        f"about {model.format.size(gap)}."
    )


def main_caveat(explanation: VideoExplanation) -> str:
    """Returns the one thing to say beside a score.

    Typos come first, since they cause most other warnings.
    """
    warnings = explanation.flags
    spelling = spelling_sentence(explanation)
    if explanation.score is None or not explanation.model.has_skill:
        return " ".join(filter(None, [*warnings[-1:], spelling]))
    return spelling or next(iter(warnings), "")


def spelling_sentence(explanation: VideoExplanation) -> str:
    """Offers known words for the unknown ones that may be typos."""
    offers = [f"“{known}” for “{typed}”" for typed, known in explanation.spellings.items()]
    return f"Did you mean {', '.join(offers[:6])}?" if offers else ""


def fidelity_sentence(fidelity: Fidelity) -> str:
    """Says how well a word model mimics another run."""
    figures = (
        f"its fidelity is {fidelity.value:z.2f} (95% interval {fidelity.ci_low:z.2f} to "
        f"{fidelity.ci_high:z.2f}), the correlation on {fidelity.n:,} held-out videos"
    )
    share = (
        f"Words account for about {fidelity.value**2:.0%} of their variance."
        if fidelity.is_clear
        else "That is no better than chance, so words do not describe them."
    )
    return f"This word model mimics {fidelity.of}: {figures}. {share}"


def accuracy_sentence(model: ModelFacts, *from_more: ModelFacts) -> str:
    """Says what a model was fitted on, and how well it ranks held-out videos.

    `from_more` are the same model's facts for other numbers of captions.
    """
    if model.fidelity:
        return fidelity_sentence(model.fidelity)
    given = "one caption" if model.captions == 1 else f"{model.captions} captions"
    target = TARGET_LABELS.get(model.target, model.target)
    source = f"The model '{model.run}' was fitted on {model.dataset} ({target})."
    if model.spearman is None:
        return f"{source} Its accuracy is undefined, because its predictions do not vary."
    return (
        f"{source} From {given}, its rank correlation with human scores is {model.spearman:.2f} "
        f"(95% interval {model.ci_low:.2f} to {model.ci_high:.2f}, {model.n:,} held-out videos)."
    ) + "".join(f" From {one.captions} it is {one.spearman or 0:.2f}." for one in from_more)


def pictures_sentence(model: ModelFacts, is_own: bool, why_not_own: str) -> str:
    """Says what a picture model was fitted on, and where it is unmeasured."""
    if is_own:
        source = f"{model.n:,} items of {model.dataset}"
        doubt = "It sees only still frames, and is unmeasured on other footage"
    else:
        source, doubt = f"{model.n:,} photographs ({model.dataset})", "It is unmeasured on video"
    sentences = [
        why_not_own and f"{why_not_own}, so the starter's picture model is used, on its scale.",
        f"Pictures are scored by '{model.run}', which was fitted on {source}.",
        f"Its rank correlation with their human scores is {model.spearman or 0:.2f}.",
        f"{doubt}, so such shots get no interval or chance. A word seen may be wrong.",
    ]
    return " ".join(filter(None, sentences))


def baseline_label(model: ModelFacts) -> str:
    """Returns what to call the figure that the words' contributions are added to."""
    return average_label(model) if model.baseline_is_average else "before any word"


def average_label(model: ModelFacts) -> str:
    """Returns what to call the mean training score."""
    return f"average {item_noun(model)}"


def item_noun(model: ModelFacts) -> str:
    """Returns "video", or "item" for a user's own target, whose items need not be videos."""
    return "video" if model.target in TARGET_LABELS else "item"


def rank_sentence(explanation: VideoExplanation) -> str:
    """Says where the score ranks among the human scores of the training videos."""
    assert explanation.percentile is not None
    model = explanation.model
    rank = int(explanation.percentile)
    things = f"{item_noun(model)}s in {model.dataset}"
    things = model.fidelity.of if model.fidelity else things
    if rank < 1:
        return f"As low as the lowest {'of ' if model.fidelity else ''}{things}."
    return f"Higher than {min(rank, 99)}% of {things}."


def ordinal(value: float) -> str:
    """Returns a percentile as "1st" to "99th"."""
    number = min(max(round(value), 1), 99)
    suffix = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def variance_sentence(explained: Explained) -> str:
    """Says how much of the variance the word models explain, of all and of what is not noise."""
    noise, *of_word_models = (share.value for share in explained.shares[:4])
    words = sum(of_word_models)
    return (
        f"The word models explain {words:.0%} of the variance in the scores of "
        f"{explained.videos:,} Memento10k videos, or {words / (1 - noise):.0%} of what "
        "is not noise. Each model gets what it adds to those on its left."
    )


def errors_sentence(run: str, profile: ErrorProfile, shown: ScoreFormat) -> str:
    """Says where a run's largest errors lie."""
    over = profile.overrated
    under = profile.largest - profile.overrated
    if not profile.is_lopsided:
        return (
            f"{run} errs both ways: of its {profile.largest:,} largest errors, {over:,} are too "
            f"high and {under:,} too low."
        )
    kind = "forgotten" if profile.human < profile.average else "well remembered"
    how, count = ("overrated", over) if profile.mostly_overrates else ("underrated", under)
    return (
        f"{run} fails most on {kind} videos: it {how} {count:,} of the {profile.largest:,} "
        f"videos with its largest errors. It gave those {shown.score(profile.predicted)} on "
        f"average, and viewers {shown.score(profile.human)}. The average video scores "
        f"{shown.score(profile.average)}."
    )

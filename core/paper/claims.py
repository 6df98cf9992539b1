"""Lists each claim of the paper, and the runs that test it on each data set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.evaluation.findings import WITH_DEV, Claim
from core.evaluation.verdicts import Rule
from core.paper.measures import Level, Measure, RunDifferences, TopWord
from core.paper.needs import Need, Study
from core.store.recipe import FitOn

# On Memento10k's test set. The paper's text gives no other figure.
PAPER_BEST, PAPER_PERPLEXITY = 0.658, 0.073
PERPLEXITY_VIDEOS = {Study.MEMENTO: 2000, Study.TRECVID: 588}
BOTH = "Both"

TEXT_ALONE = (
    "The paper's network on text alone stands in for text and video, for want of Memento10k's "
    "video features."
)
AVERAGED = (
    "A weighted average of our text network and the authors' I3D predictions stands in for "
    "early fusion. Its weights are not strictly held out."
)
NO_TEXT = "The authors' own predictions from video, without text, stand in for runs 2 and 3."

BEST = Claim("best", "Fusing text and video is best", Rule.GAIN, "its least sure gain")
REACHES = Claim("reaches", "The best run reaches the paper's figure", Rule.REACHES, "its Spearman")
EARLY = Claim("early", "Early fusion beats a weighted average", Rule.GAIN, "its gain")
AUDIO = Claim("audio", "Audio adds nothing", Rule.NO_GAIN, "gain from audio")
TFIDF = Claim(
    "tfidf", "TF-IDF with LinearSVR beats bag of words and LDA", Rule.GAIN, "its least sure gain"
)
BEHIND = Claim("behind", "The explainable model falls behind", Rule.GAIN, "how far behind")
OURS_BEHIND = Claim(
    "ours-behind",
    "Our exact model falls behind too (our question)",
    Rule.GAIN,
    "how far behind",
    is_papers=False,
)
WOMAN = Claim("woman", "“Woman” is the top word", Rule.GAIN, "relative margin over the next word")
PERPLEXITY = Claim("perplexity", "Perplexity is weak", Rule.WEAK, "its Spearman")
LONG = Claim("long", "Long-term is harder than short-term", Rule.GAIN, "the gap")
EASIER = Claim("easier", "Memento10k is easier than TRECVid", Rule.GAIN, "the gap")
COMBINED = Claim("combined", "Combining data sets does not help", Rule.NO_GAIN, "gain from it")
TRANSFER = Claim(
    "transfer", "Models generalise poorly between them", Rule.GAIN, "loss from training elsewhere"
)
CLAIMS = (
    *(BEST, REACHES, EARLY, AUDIO, TFIDF, BEHIND, OURS_BEHIND),
    *(WOMAN, PERPLEXITY, LONG, EASIER, COMBINED, TRANSFER),
)


@dataclass(frozen=True)
class ClaimCheck:
    """One claim on one data set.

    Attributes:
        measures: Alternative ways to test it, the nearest to the paper's method first. The first
            whose runs all exist is used, and memlens offers to build the last.
        paper: The figure that the paper reports, if it gives one.
    """

    claim: Claim
    dataset: str
    measures: tuple[Measure, ...]
    paper: float | None = None

    @property
    def key(self) -> str:
        return f"{self.claim.key}/{self.dataset}"

    @property
    def needs(self) -> list[Need]:
        return self.measures[-1].needs


def checks() -> list[ClaimCheck]:
    """Returns all checks, in the order of `CLAIMS`."""
    found = [*_on(Study.MEMENTO), *_on(Study.TRECVID), _easier()]
    return sorted(found, key=lambda check: CLAIMS.index(check.claim))


def _differences(first: Need, *rivals: Need, stand_in: str = "") -> RunDifferences:
    return RunDifferences([(first, rival) for rival in rivals], stand_in)


def _network(study: Study, base: str, *features: str) -> Need:
    return Need(study, base, features=features, is_neural=True)


def _on(study: Study) -> Iterator[ClaimCheck]:
    """Yields the checks on one data set."""
    is_memento = study is Study.MEMENTO
    explainable = Need(study, "explainable")
    text = _network(study, "fusion-text")
    video, fusion = (_network(study, base, "visual") for base in ("visual-network", "fusion-tv"))
    i3d = Need(study, "authors-i3d")
    averaged = Need(study, "blend", name="late-fusion-i3d", members=(text, i3d))

    def check(claim: Claim, own: Measure, *on_memento: Measure) -> ClaimCheck:
        """Returns the check of one claim on this data set.

        TRECVid has video features, so only Memento10k may need another measure.
        """
        return ClaimCheck(claim, study, (own, *on_memento) if is_memento else (own,))

    yield check(
        BEST,
        _differences(fusion, explainable, text, video),
        _differences(averaged, explainable, text, i3d, stand_in=AVERAGED),
    )
    if is_memento:
        yield ClaimCheck(REACHES, study, (Level(fusion), Level(averaged, AVERAGED)), PAPER_BEST)
    late_fusion = Need(study, "blend", name="late-fusion", members=(text, video))
    yield check(EARLY, _differences(fusion, late_fusion))
    yield check(
        AUDIO,
        _differences(_network(study, "fusion-tva", "visual", "audio"), fusion),
        _differences(Need(study, "authors-i3d-audio"), i3d, stand_in=NO_TEXT),
    )
    simpler = [Need(study, base) for base in ("bow-svr", "bow-ridge", "lda-svr", "lda-ridge")]
    yield check(TFIDF, _differences(explainable, *simpler))
    yield check(
        BEHIND,
        _differences(fusion, explainable),
        _differences(text, explainable, stand_in=TEXT_ALONE),
    )
    ours = Need(study, "contextual", is_neural=True)
    yield check(
        OURS_BEHIND, _differences(fusion, ours), _differences(text, ours, stand_in=TEXT_ALONE)
    )
    yield from _top_word(explainable)
    options = (("perplexity_model", "roberta-base"), ("max_videos", PERPLEXITY_VIDEOS[study]))
    perplexity = Need(study, "perplexity", is_neural=True, options=options)
    yield ClaimCheck(
        PERPLEXITY, study, (Level(perplexity),), PAPER_PERPLEXITY if is_memento else None
    )
    if not is_memento:
        pairs = [(run, replace(run, target="long")) for run in (explainable, fusion)]
        yield check(LONG, RunDifferences(pairs))
    yield from _across(fusion, text)


def _top_word(explainable: Need) -> Iterator[ClaimCheck]:
    on_train = replace(explainable, name="explainable-on-train", fit_on=FitOn.TRAIN)
    yield ClaimCheck(WOMAN, explainable.study, (TopWord(on_train, "woman"),))
    # Two thirds of TRECVid's scored videos are dev, and the paper may have fitted on them too.
    if explainable.study is Study.TRECVID:
        with_dev = replace(explainable, name="explainable-with-dev", fit_on=FitOn.TRAIN_AND_DEV)
        yield ClaimCheck(WOMAN, f"{Study.TRECVID}{WITH_DEV}", (TopWord(with_dev, "woman"),))


def _across(fusion: Need, text: Need) -> Iterator[ClaimCheck]:
    """Yields the checks that train on the other data set."""
    study = fusion.study
    both = tuple(Study)
    other = tuple(one for one in Study if one is not study)
    combined = (
        _differences(replace(fusion, base="fusion-combined", trained_on=both), fusion),
        _differences(replace(text, trained_on=both), text, stand_in=TEXT_ALONE),
    )
    yield ClaimCheck(COMBINED, study, combined)
    transferred = (
        _differences(fusion, replace(fusion, trained_on=other)),
        _differences(text, replace(text, trained_on=other), stand_in=TEXT_ALONE),
    )
    yield ClaimCheck(TRANSFER, study, transferred)


def _easier() -> ClaimCheck:
    pair = Need(Study.MEMENTO, "explainable"), Need(Study.TRECVID, "explainable")
    return ClaimCheck(EASIER, BOTH, (RunDifferences([pair]),))

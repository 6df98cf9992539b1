"""The public data sets that memlens can fetch."""

from dataclasses import dataclass

from core.data.mediaeval import TRECVID_SOURCE
from core.errors import UserError


@dataclass(frozen=True)
class PublicData:
    """Where a public data set is fetched from, how it is read, and whom to credit."""

    title: str
    holds: str
    repository: str
    commit: str
    citation: str
    path: str
    score_column: str | None = None
    features: tuple[tuple[str, str], ...] = ()


PUBLIC = {
    "trecvid": PublicData(
        "TRECVid",
        "2,204 short videos with captions",
        "MeMAD-project/media-memorability",
        "4799a0cfe87a776b147d7eec8aa1b108209273a9",
        f"{TRECVID_SOURCE} Features and predictions: Reboud, Harrando, Laaksonen and Troncy "
        "(2021).",
        "textual_scores/data_2021/TRECVid Data",
        features=(
            ("visual", "PicSOM_prediction/picsom/2020/features/c3d-rn18-s1m-pool5-a.bin"),
            ("audio", "PicSOM_prediction/picsom/2020b/features/audioset-527.bin"),
        ),
    ),
    "sentences": PublicData(
        "sentences",
        "2,500 sentences with recognition accuracy",
        "thomashikaru/sentence_memorability_share",
        "c7e8555e62162be6c5aafc771329f9047ba72d87",
        "Sentence memorability data from thomashikaru/sentence_memorability_share (MIT licence).",
        "sentence_memorability_data.csv",
        score_column="acc",
    ),
}


def find_public(name: str) -> PublicData:
    """Returns the public data set of this name."""
    if name not in PUBLIC:
        raise UserError(
            f"'{name}' cannot be fetched. Choose from: {', '.join(PUBLIC)}. For Memento10k, get a "
            "copy from memento.csail.mit.edu and run `memlens build` on its folder."
        )
    return PUBLIC[name]

"""What the starter is made from: its teachers, its models, and the builds behind it.

The same builds give docs/results.md. On an existing cache, only what has changed is built again.
"""

import subprocess
import sys
from pathlib import Path

from core.neural.encoder import CONTEXTUAL_ENCODER, SEMANTIC_ENCODERS

# The text encoders whose vectors the teachers of `contextual` are fitted on, and the BERT that is
# distilled from those. To change the starter alone, put any values of --text-model and
# --contextual-model here. These two are the defaults of every build.
TEACHERS, STUDENT = SEMANTIC_ENCODERS, CONTEXTUAL_ENCODER
# The runs and targets that ship with their weights.
MODELS = [
    ("contextual", "short"),
    ("lexicon", "short"),
    ("explainable", "short"),
    ("explainable", "short_norm"),
]
# The video model and the text model that ship with a surrogate word model.
IN_WORDS = ("authors-i3d", "semantic")
# A run of other teachers is replaced. With the same ones, nothing is fitted again.
CONTEXTUAL = (
    f"--runs contextual --text-model {','.join(TEACHERS)} --contextual-model {STUDENT} --replace"
)
PERPLEXITY = "--runs perplexity --perplexity-model roberta-base --max-videos"
AUTHORS = {
    "authors-i3d": "memento_short_600_i3d-25-128-avg--780.csv",
    "authors-i3d-audio": "memento_short_630_i3d-25-128-avg+audioset-527--680.csv",
    "authors-audio": "memento_short_1000_audioset-527--800.csv",
}


def _with_each_regressor(*features: str) -> str:
    return ",".join(f"{name}-{kind}" for name in features for kind in ("ridge", "svr", "network"))


BUILDS = [
    f"memento10k --target short {CONTEXTUAL}",
    f"trecvid --target short {CONTEXTUAL}",
    f"sentences {CONTEXTUAL}",
    "memento10k --target short --runs semantic,fusion-text --blend semantic,authors-i3d",
    f"memento10k {PERPLEXITY} 2000",
    f"trecvid {PERPLEXITY} 588",
    "trecvid --target long --runs semantic,fusion-text,fusion-tv,fusion-tva",
    "trecvid --target short --runs semantic --blend semantic,authors-i3d",
    "sentences --runs semantic,fusion-text",
    "trecvid --target short --runs explainable,semantic,fusion-text --train-on memento10k",
    "memento10k --target short --runs explainable,semantic,fusion-text --train-on trecvid",
    "trecvid --target short --runs fusion-text --train-on memento10k,trecvid",
    "memento10k --target short --runs fusion-text --train-on memento10k,trecvid",
    "trecvid --target short --runs "
    + _with_each_regressor("visual", "audio", "minilm", "xclip", "sts", "bert", "siglip"),
    "memento10k --target short --runs minilm-ridge,xclip-ridge,sts-ridge,siglip-ridge",
    "memento10k --target short --blend fusion-text,authors-i3d --as late-fusion-i3d",
    "trecvid --target short --blend fusion-text,visual-network --as late-fusion",
    "trecvid --target short --runs explainable --fit-on train+dev --as explainable-with-dev",
]


def build_all(cache: Path, memento: Path, predictions: Path, glove: Path | None) -> None:
    """Builds every data set and run that docs/results.md reports, through the command line."""

    def memlens(*arguments: object) -> None:
        line = [sys.executable, "-m", "memlens", *map(str, arguments), "--cache", str(cache)]
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL)

    memlens("build", memento, "--name", "memento10k")
    for run, file in AUTHORS.items():
        options = f"--dataset memento10k --run {run} --id-offset 100000 --out-of-fold --replace"
        memlens("import-run", predictions / file, *options.split())
    memlens("fetch", "trecvid")
    memlens("fetch", "sentences")
    for options in BUILDS:
        memlens("build", "--name", *options.split())
    for name in ("memento10k", "trecvid") if glove else ():
        options = "--target short --runs text-ridge --as glove-50d-ridge --text-model"
        memlens("build", "--name", name, *options.split(), glove)

"""`Sources`, the options of a build that name its files and folders."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from core.options import NamedFiles, Options, option

# The tables beside the main one, by the name of their option.
ADDITIONAL_TABLES = ("scores", "dev", "test")


@dataclass(frozen=True)
class Sources(Options):
    """The files and folders that a data set is built from, and the models that read its media."""

    data: Path | None = option("", "A table, or a folder of data, clips or pictures.", flag="PATH")
    scores: Path | None = option(
        "Table of scores", "A table with the scores, joined by id or by file name."
    )
    dev: Path | None = option("Dev table", "A table of dev items, with the same columns.")
    test: Path | None = option("Test table", "A table of test items. It needs no scores.")
    media: Path | None = option("", "The folder of video files.")
    features: NamedFiles | None = option(
        "Features", "NAME=FILE. Files of one name are joined. Fusion reads visual and audio."
    )
    caption_model: str | None = option("", "Captions keyframes, instead of the words seen.")
    picture_model: str | None = option(
        "", "The image-text model that makes the visual features. Default: SigLIP."
    )

    def updated(self, changes: Self) -> Self:
        """Returns a copy with the `changes`. Sets of features that are not mentioned stay."""
        features = (self.features or {}) | (changes.features or {})
        return replace(super().updated(changes), features=features or None)

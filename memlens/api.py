"""The Python API, for notebooks and scripts."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from core.data.caption_file import captions_of_table
from core.data.clips import is_media_name
from core.data.sources import read_measurements
from core.errors import UserError
from core.evaluation.fidelity import Fidelity
from core.explain.evidence import strongest_terms
from core.explain.explainer import Explainer
from core.explain.explanation import Word
from core.explain.score_table import beside_input, score_table
from core.explain.term_lists import all_terms, as_means
from core.explain.word_explainer import WordExplainer
from core.explain.wording import accuracy_sentence
from core.options import Option
from core.paper.review import review
from core.queries.loading import load_explainer, load_picture_model
from core.queries.similar import with_similar
from core.render.figures import Heading, source_line, weights_svg
from core.render.html import render
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.storyboard.check import check_model
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.picture_model import PictureModel
from core.storyboard.reading import boards_of, read_films, read_script_films
from core.storyboard.scripts.script import ScriptChoices
from core.tables.choices import Choices
from core.tables.reader import read_table
from memlens.notebook import Check, Explanation, Storyboard

Items = str | Path | Iterable[str | Path]
Labels = str | Sequence[str]
SHOWN_TERMS = 10
_TABLE_OPTIONS = (Choices.option("text_column"), *Choices.for_any_table())


class Model:
    """A model that scores text. Get one from `load`, or from `Dataset.model`."""

    def __init__(self, built: BuiltDataset, model: Explainer, cache: Cache) -> None:
        self._built, self._model, self._cache = built, model, cache

    @cached_property
    def _pictures(self) -> PictureModel:
        return load_picture_model(self._built, self._model)

    def __repr__(self) -> str:
        origin = self._model.origin
        if fidelity := self.fidelity:
            return f"<memlens.Model of {fidelity.of}, with fidelity {fidelity.value:.2f}>"
        return f"<memlens.Model {origin.run}: {origin.dataset}, {origin.target}>"

    def _repr_html_(self) -> str:
        model = self._model
        svg, mean_name = "", model.origin.mean_name
        if isinstance(model, WordExplainer):
            terms = strongest_terms(
                as_means(model.terms) if mean_name else model.terms, SHOWN_TERMS
            )
            axis = mean_name.replace("_", " ").capitalize() or "Weight"
            origin = model.origin
            source = source_line(origin.dataset, origin.target, "train", origin.run)
            heading = Heading("The strongest terms", source)
            svg = weights_svg(terms, heading, axis, model.facts[0].format) if terms else ""
        return render("figures.result", accuracy_sentence(model.facts[-1]), [], svg)

    @property
    def fidelity(self) -> Fidelity | None:
        """For a word model of another run: `value`, `ci_low`, `ci_high` and `n`. Otherwise None."""
        return self._model.origin.fidelity

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one video, from one caption or several. A notebook draws the result."""
        explanation = self._model.explain(_captions(captions))
        return Explanation(**vars(with_similar(explanation, self._built)))

    def storyboard(self, shots: Items, caption_model: str | None = None) -> Storyboard:
        """Explains clips, pictures and typed shots, in order. A notebook draws the result.

        Each clip is cut into shots, and is ranked as a film of its own. Without the `neural` extra,
        clips and pictures get no score, and a warning says so.
        """
        keyframes = KeyframeCache(self._cache.root, caption_model)
        films, notes = read_films(_items(shots), keyframes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return Storyboard(boards_of(self._model, self._pictures, films), keyframes)

    def scripts(
        self, path: str | Path, seen: Labels = (), unseen: Labels = (), **options: Any
    ) -> dict[str, Storyboard]:
        """Reads each film of a script, by name, from text, Word, Fountain, Final Draft or a table.

        `seen` and `unseen` name the labels that describe the picture, and those that do not. Each
        additional keyword is a reading option, such as `sheet`, `encoding` or `keep_rows`. It
        raises `UserError` if it is unclear whether a label describes the picture.
        """
        given = _reading_choices(options, _TABLE_OPTIONS)
        choices = ScriptChoices.parse(given.mentioned | {"seen": seen, "unseen": unseen})
        films = read_script_films([Path(path).expanduser()], choices)
        keyframes = KeyframeCache(self._cache.root)
        return {
            board.name: Storyboard([board], keyframes)
            for board in boards_of(self._model, self._pictures, films)
        }

    def score(
        self,
        captions: Items | pd.DataFrame,
        text_column: str | Sequence[str] | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Returns one row a caption, in order. A Series or DataFrame keeps its index.

        A DataFrame is read as `score --file` reads a table, and its columns come first. Each
        additional keyword is a reading option, such as `keep_rows`. Clips and pictures give one row
        a shot, as `storyboard(...).table()` does.
        """
        choices = _reading_choices(options | {"text_column": text_column}, _TABLE_OPTIONS)
        if isinstance(captions, pd.DataFrame):
            read = captions_of_table(read_table(captions, choices), choices.text_column)
            kept = captions.iloc[read.cells.index - 1]  # The reader numbers rows from 1.
            return beside_input(kept, score_table(self._model, read.captions))
        if options:
            raise UserError(f"'{next(iter(options))}' is for reading a table. Give a DataFrame.")
        items = _items(captions)
        texts = [item for item in items if isinstance(item, str)]
        if len(texts) < len(items):
            return self.storyboard(items).table()
        table = score_table(self._model, texts)
        return table.set_axis(captions.index) if isinstance(captions, pd.Series) else table

    def check(
        self, data: pd.DataFrame | str | Path, media: str | Path | None = None, **options: Any
    ) -> Check:
        """Compares the model's scores with measured ones, as `memlens check` does. It fits nothing.

        `data` has captions with scores, or trials. With the folder `media`, its rows name clips or
        pictures instead. Each additional keyword is a reading option, such as `viewers_column`.
        """
        choices = _reading_choices(options, Choices.for_measurements())
        table = data if isinstance(data, pd.DataFrame) else Path(data).expanduser()
        panel = read_measurements(table, choices, Path(media).expanduser() if media else None)
        keyframes = KeyframeCache(self._cache.root)
        found = check_model(
            self._model, self._pictures, panel, keyframes, self._built.training_captions
        )
        return Check(**vars(found))

    def contributions(self, captions: str | Sequence[str]) -> pd.DataFrame:
        """Returns one row for each word of one video's captions."""
        return pd.DataFrame(
            self._model.explain(_captions(captions)).words, columns=list(Word._fields)
        )

    def words(self) -> pd.DataFrame:
        """Returns every term with a weight, highest first.

        It raises `UserError` for a model that has no word weights.
        """
        if not isinstance(self._model, WordExplainer):
            raise UserError("A black box has no word weights. `Dataset.model` gives it some.")
        return self._model.for_export(all_terms(self._model.terms)).reset_index(drop=True)


def load(
    dataset: str | None = None,
    run: str | None = None,
    target: str | None = None,
    cache: str | Path | None = None,
) -> Model:
    """Loads a model that scores text.

    `dataset` is by default the newest data set, or else the starter that ships with memlens. `run`
    is by default its preferred model whose word contributions add up to the score exactly.
    """
    store = Cache.locate(cache)
    built = store.open(dataset)
    return Model(built, load_explainer(built, built.model(run, target)), store)


def leaderboard(dataset: str | None = None, cache: str | Path | None = None) -> pd.DataFrame:
    """Returns one row for each run, target and split."""
    return Cache.locate(cache).open(dataset).leaderboard()


def findings(cache: str | Path | None = None) -> pd.DataFrame:
    """Returns which of the paper's findings hold: one row for each claim and data set."""
    return review(Cache.locate(cache)).table()


def _reading_choices(options: Mapping[str, Any], allowed: Iterable[Option]) -> Choices:
    """Parses keywords as reading options, and refuses others as Python does."""
    names = [one.name for one in allowed]
    if unknown := [name for name in options if name not in names]:
        raise TypeError(
            f"Unexpected keyword argument '{unknown[0]}'. Choose from: {', '.join(names)}."
        )
    return Choices.parse(options)


def _items(given: Items) -> list[str | Path]:
    """Returns captions as `str`, and clips and pictures as `Path`."""
    if isinstance(given, pd.DataFrame | Mapping):
        raise UserError("Give one caption, or a list or Series of them, not a table or a dict.")
    items: list[str | Path] = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )
    for position, item in enumerate(items):
        if not isinstance(item, str | Path):
            raise UserError(
                f"Caption {position} is {item!r}, not text. Drop it, or make it a string."
            )
    # Among titles, one such as "VID_001.mp4" that names no file is a title too.
    named = set(filter(is_media_name, items))
    files = named if named.issuperset(items) or any(map(os.path.isfile, named)) else set()
    return [Path(item) if item in files else item for item in items] if files else items


def _captions(given: str | Sequence[str]) -> list[str]:
    items = _items(given)
    if any(isinstance(item, Path) for item in items):
        raise UserError("A clip or picture is explained shot by shot: call `storyboard`.")
    return list(map(str, items))

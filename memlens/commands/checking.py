"""`memlens check`, which compares a model's scores with the user's own measurements."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from core.data.sources import read_measurements
from core.outputs import SVG
from core.queries.loading import load_explainer, load_picture_model
from core.render.figures import check_svg, model_line
from core.store.cache import Cache
from core.storyboard.check import check_model
from core.storyboard.keyframe_cache import KeyframeCache
from core.tables.choices import Choices
from memlens.options import (
    CacheOption,
    DatasetOption,
    Format,
    FormatOption,
    ReplaceOption,
    RunOption,
    TargetOption,
    takes,
)
from memlens.output import print_json, print_table
from memlens.terminal import progress_bar, say


@takes(*Choices.for_measurements())
def check(
    file: Annotated[Path, Argument(help="A table of items with measured scores, or of trials.")],
    media: Annotated[
        Path | None, Option(help="The folder of the clips or pictures that its rows name.")
    ] = None,
    out: Annotated[Path | None, Option(help="Also write the picture of both, as SVG.")] = None,
    dataset: DatasetOption = None,
    run: RunOption = None,
    target: TargetOption = None,
    overwrite: ReplaceOption = False,
    cache: CacheOption = None,
    form: FormatOption = Format.TABLE,
    **options: Any,
) -> None:
    """Say whether a model's predictions agree with your own measurements. It fits nothing."""
    if out:
        SVG.check(out, overwrite)
    store = Cache.locate(cache)
    built = store.open(dataset)
    model = load_explainer(built, built.model(run, target))
    panel = read_measurements(file, Choices.parse(options), media)
    with progress_bar() as progress:
        keyframes = KeyframeCache(store.root)
        pictures = load_picture_model(built, model)
        result = check_model(model, pictures, panel, keyframes, built.training_captions, progress)
    say(model_line(result.model), *result.notes)
    if form is Format.JSON:
        print_json([result.to_dict()])
    else:
        filled = result.items.replace("", None).dropna(axis="columns", how="all").columns
        shown = [name for name in filled if name not in ("text", "flags")]
        print_table(result.items, form, [*shown, *filled.difference(shown, sort=False)])
    say(result.verdict, result.coverage_sentence)
    if out:
        SVG.write(out, check_svg(result), overwrite)
        say(f"Wrote {out}.")

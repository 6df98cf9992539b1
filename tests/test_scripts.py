"""Scripts in eight house styles, all model-written. Only what is seen is scored."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import memlens as api
from core.storyboard.script_files import read_script, scripts_in_text
from core.text.tokens import split_words
from tests.conftest import memlens

FOLDER = Path(__file__).with_name("scripts")
SEEN = {
    "feature.fountain": [
        "harbour night fog rolls over the cranes a lone gull lands on a bollard",
        "bakery mara 40s slaps dough onto a table",
        "the oven flames lick a row of loaves",
    ],
    "agency.txt": [
        "a toddler shaking a bottle in a garden",
        "a grandmother asleep in a deckchair",
        "foam arcs over the hedge",
    ],
    "numbered.txt": [
        "a hiker on a ridge at dawn",
        "her hand tears open a pouch a squirrel watches from a rock",
        "the squirrel runs off with the pouch",
        "a tree stump",
    ],
    "labelled.txt": [
        "a robot vacuum bumps into a sleeping cat",
        "the cat rides the vacuum through a doorway",
        "both of them fall asleep in the sun",
    ],
    "two_columns.csv": [
        "rooftop dusk a drummer sets up under fairy lights",
        "the whole street dances",
        "logo on black",
    ],
    "markdown.md": [
        "a goat stands on a car",
        "the driver face",
        "a tow truck lifts the car and the goat",
    ],
    "explainer.txt": [
        "a cartoon piggy bank wobbles on a shelf",
        "coins rain into the piggy bank",
        "a family waves from a camper van",
    ],
    "social.txt": [
        "you open the fridge and find one lemon",
        "a courier on a scooter skids to a stop",
        "noodles lifted with chopsticks",
    ],
}


@pytest.mark.parametrize("name", SEEN)
def test_each_style_is_split_into_what_is_seen(name):
    (shots,) = read_script(FOLDER / name).values()
    assert [" ".join(split_words(shot.shot().text)) for shot in shots] == SEEN[name]


ASIDES = [
    "SFX: A dog barks.",
    "VO: A crowd of babies!",
    "MUSIC: Drums swell.",
    "CUT TO:",
    "DISSOLVE TO:",
    "(Sound of the sea)",
    "[Music fades]",
    "Announcer: Buy a frog.",
    "\nMUM (V.O.)\n(sadly)\nA puppy on a mountain.\n",
]
PLAIN = [
    "EXT. BEACH - DAWN\nA dog runs.\nit stops.\nINT. HALL - NIGHT\nCU: A hand waves.",
    "A dog runs.\nclouds drift\nA chef flips an egg.",
    "1. A dog runs.\n2. Clouds drift.",
]


@settings(max_examples=80)
@given(
    st.sampled_from(PLAIN),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from(ASIDES)), max_size=4),
)
def test_sound_speech_and_transitions_change_no_shot(script, insertions):
    def seen(lines):
        return [shot.seen for shot in scripts_in_text("\n".join(lines), "s")["s"]]

    lines = script.split("\n")
    for place, aside in insertions:
        lines.insert(place, aside)
    assert seen(lines) == seen(script.split("\n"))


@pytest.mark.parametrize(
    "line",
    ["2 dogs run.", "Wide eyes stare.", "Kitchen: a cat sleeps", "Music plays from a radio."],
)
def test_a_plain_line_is_a_shot_as_typed(line):
    assert [shot.seen for shot in scripts_in_text(f"{line}\nFog.", "s")["s"]] == [[line], ["Fog."]]


def test_scripts_stand_side_by_side(cache, tmp_path):
    (table := tmp_path / "ideas.csv").write_text(
        "Idea,Shot,Video,Audio\n<b>one,1,DRONE: A chef waves.,VO: Hello\n<b>one,2,Fog.,\n"
        "two,1,A baby eats. SUPER: Yum,\n"
    )
    scripts = ["--script", table, "--script", FOLDER / "agency.txt"]
    rows = memlens(cache, "score", *scripts, "--format", "json").json
    assert [(row["board"], row["shot"]) for row in rows[:4]] == [
        ("<b>one", 1),
        ("<b>one", 2),
        ("two", 1),
        ("agency", 1),
    ]
    assert (rows[0]["text"], rows[0]["unscored"]) == ("A chef waves.", ["DRONE", "VO: Hello"])
    assert rows[0]["score"] == api.load("starter").explain("A chef waves.").score
    assert rows[0]["advice"][0]["attribute"] == "distance"
    out = tmp_path / "r.html"
    assert memlens(cache, "report", *scripts, "--out", out).code == 0
    page = out.read_text()
    assert page.count("its brand, is recalled") == page.count("no film has a score or wins") == 1
    assert "<b>one" not in page
    sums = re.findall(r"Average video (\S+), these words (\S+), score (\S+)\.", page)
    assert len(sums) == len(rows)
    for average, words, score in sums:
        assert float(average) + float(words.replace("−", "-")) == pytest.approx(float(score))

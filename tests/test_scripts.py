"""Scripts in eight house styles, all model-written. Only what is seen is scored."""

import re
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

import docx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import memlens as api
from core.errors import UserError
from core.storyboard.scripts.files import read_script, script_in_text
from core.text.tokens import split_words
from tests.conftest import ROOT, memlens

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
        "trail mix 20 seconds",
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
        "every time you spend we round up",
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
    (shots,) = read_script(FOLDER / name).settled({}).values()
    assert [" ".join(split_words(shot.shot().text)) for shot in shots] == SEEN[name]


def seen(text, **answers):
    (shots,) = script_in_text(text, "it", "film").settled(answers).values()
    return [lines.shot().text for lines in shots]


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
    "Scene 1: The Chase\nVisual: A dog runs.\nScene 2\nVisual: Clouds drift.",
    "00:00 A dog runs.\nIt stops.\n00:04 Clouds drift.",
]


@settings(max_examples=80)
@given(
    st.sampled_from(PLAIN),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from(ASIDES)), max_size=4),
)
def test_sound_speech_and_transitions_change_no_shot(script, insertions):
    lines = script.split("\n")
    for place, aside in insertions:
        lines.insert(place, aside)
    assert seen("\n".join(lines)) == seen(script)


@pytest.mark.parametrize(
    "line",
    ["2 dogs run.", "Wide eyes stare.", "Music plays from a radio."],
)
def test_a_plain_line_is_a_shot_as_typed(line):
    assert seen(f"{line}\nFog.") == [line, "Fog."]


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
    assert (rows[0]["text"], rows[0]["unscored"][-2:]) == ("A chef waves.", ["DRONE", "VO: Hello"])
    assert rows[0]["score"] == api.load("starter").explain("A chef waves.").score
    assert rows[0]["advice"][0]["attribute"] == "distance"
    out = tmp_path / "r.html"
    assert memlens(cache, "report", *scripts, "--out", out).code == 0
    page = out.read_text()
    assert page.count("its brand, is recalled") == page.count("no film has a score or wins") == 1
    assert "<b>one" not in page
    sums = re.findall(r"Average video (\S+)%, these words (\S+) points, score (\S+)%\.", page)
    assert len(sums) == len(rows)
    for average, words, score in sums:
        assert float(average) + float(words.replace("−", "-")) == pytest.approx(float(score))


def test_a_table_with_no_known_column_is_a_question_whose_answer_works(cache, tmp_path):
    (path := tmp_path / "s.txt").write_text("Left\tRight\nA dog runs off.\tIt is so quick.")
    asked = memlens(cache, "score", "--script", path)
    assert (asked.code, "'left'" in asked.err) == (2, True)
    answers = ["--seen", "LEFT", "--unseen", "right"]
    rows = memlens(cache, "score", "--script", path, *answers, "--format", "json").json
    assert [row["text"] for row in rows] == ["A dog runs off."]
    assert "There is no label 'zz'" in memlens(cache, "score", "--script", path, "--seen", "zz").err


@pytest.mark.parametrize(
    "line",
    [
        "I love my dog.",
        "Kitchen: a cat sleeps",
        "She waits by a window. Music swells.",
        "Gentle piano fades out.",
    ],
)
def test_a_doubtful_line_is_scored_and_flagged(cache, tmp_path, line):
    (path := tmp_path / "s.txt").write_text(f"1. A dog runs across a field.\n{line}\n2. Fog lifts.")
    first, second = memlens(cache, "score", "--script", path, "--format", "json").json
    assert first["text"].endswith(line)
    assert f"“{line}” is scored, but may not describe what is seen." in first["flags"]
    assert not any("is scored, but" in flag for flag in second["flags"])


@pytest.mark.parametrize(
    ("line", "scored"),
    [
        ("(Audience laughs)", "Audience laughs"),
        ('"Come in!" the old woman calls.', "the old woman calls."),
    ],
)
def test_text_in_parentheses_or_beside_a_quotation_is_flagged(line, scored):
    (film,) = script_in_text(f"1. A dog runs.\n{line}\n2. Fog lifts.", "s", "s").split({}).values()
    assert film[0].doubted == [scored]


@pytest.mark.parametrize("line", ["Master bath: water fills a tub", "ARCHIVE: horses crowd a deck"])
def test_a_place_before_a_colon_is_no_speaker(line):
    (film,) = script_in_text(f"1. Fog lifts.\n2. {line}", "s", "s").split({}).values()
    assert film[1].seen == film[1].doubted == [line]


def test_a_numbered_row_with_nothing_seen_keeps_its_number():
    table = "No\tVideo\tAudio\n1\tA dog runs.\tBarks\n2\t\tSilence\n3\tFog lifts.\tWind"
    (film,) = script_in_text(table, "s", "s").split({}).values()
    assert [shot.seen for shot in film] == [["A dog runs."], [], ["Fog lifts."]]


@pytest.mark.parametrize(
    "text",
    [
        "No\tVideo\tAudio\n1\t1. A dog runs.\tBarks\n2\t2. Fog lifts.\tWind",
        "HOOK (0-3s)\nA dog runs.\n\nCTA (3-6s)\nFog lifts.",
        "1. A-ROLL: A dog runs.\n🎵 upbeat house track\n2. Fog lifts.",
        "🎬 Scene 1 (0–3s)\n🎥 Visual: A dog runs.\n🎙️ VO: Go\n\n🎬 Scene 2\n🎥 Visual: Fog lifts.",
        "**Hook (0-3s):** A dog runs.\n**CTA (3-6s):** Fog lifts.",
        "a) A dog runs.\nGrandpa – “Sit down.”\nb) Fog lifts.\n> And so do prices.",
        "- [ ] A dog runs.\n- [x] Fog lifts.",
        "(VIDEO) A dog runs.\n(AUDIO) Go.\n(VIDEO) Fog lifts.",
        "Scene 1\nA dog runs.\nVO: Skip the line\nwith our app.\nScene 2\nFog lifts.",
        ",Frame 1,Frame 2\nVisual,A dog runs.,Fog lifts.\nAudio,Go.,Oh.",
    ],
)
def test_house_styles_give_the_same_two_shots(tmp_path, text):
    (path := tmp_path / ("a.csv" if text.startswith(",") else "a.txt")).write_text(text, "utf-8")
    (shots,) = read_script(path).settled({}).values()
    assert [one.seen for one in shots] == [["A dog runs."], ["Fog lifts."]]


def test_no_line_starts_a_film_or_deletes_another():
    lines = ["A man packs.", "Route 66: an empty road.", "Version B", "Idea 1 - A dog runs."]
    script = script_in_text("\n".join(lines), "it", "film")
    assert script.is_plain_list
    assert {name: [s.seen for s in film] for name, film in script.split({}).items()} == {
        "film": [[line] for line in lines]
    }


SAMPLES = {
    "accent-cue.fountain": ["Cafe, day. A waiter wipes a table."],
    "stray-space.fountain": [
        "Kitchen, day. A shark bursts through the window. Glass flies. A dog runs."
    ],
    "nested-table.docx": ["A cat jumps.", "A shark bites."],
    "numbered-list.docx": 2,
    "tracked-changes.docx": 5,
    "forced-heading.fountain": 3,
    "end-frame-options.txt": 4,
    "indented-speakers.txt": 2,
}


@pytest.mark.parametrize(("name", "expected"), SAMPLES.items())
def test_the_shared_samples(name, expected):
    if not (path := ROOT.parent / "shared/inputs/scripts" / name).exists():
        pytest.skip("the shared samples are not here")
    (shots,) = read_script(path).settled({}).values()
    texts = [one.shot().text for one in shots]
    assert expected in (texts, len(texts))
    assert not re.search("(?i)hidden|struck|lost", " ".join(texts))


# Each {} becomes a word that stands nowhere else.
FORMS = [
    *("A {} runs.", "{} {}", "1. The {} sits.", "Scene 2: {}", "0:05 {}", "INT. {} - LATER", ""),
    *(
        "VO: {} {}",
        "Visual: {}",
        "{}: {}",
        "VISUAL",
        "AUDIO:",
        "MUM (V.O. {})",
        "({})",
        "[{} music]",
    ),
    *("CU on {}", "CUT TO: {}", "A {} says, “{}!”", "# {}", "Version B {}", "Idea 1: {}", "**{}**"),
    *("Title: {}", "[[{}]]", "/* {} */", "= {}", "> {} <", "~{}", "@{}", ".{} #1{}#", "Contact:"),
    *("{} | SFX: {}", "Video\tAudio", "{}\t{}", "| Visual | {} |\n|---|---|\n| {} | {} |"),
]
FINAL_DRAFT_TYPES = ["Action", "Scene Heading", "Dialogue", "Note", "Shot", "General"]


def write_script(path, lines):
    """Writes the lines in the format of the path's suffix."""
    if path.suffix == ".docx":
        document = docx.Document()
        for number, line in enumerate(lines):
            paragraph = document.add_paragraph(style=[None, None, "List Number"][number % 3])
            paragraph.add_run(line).font.strike = number % 4 == 3
        document.save(path)
    elif path.suffix == ".fdx":
        body = "".join(
            f'<Paragraph Type="{kind}"><Text>{escape(line)}</Text></Paragraph>'
            for line, kind in zip(lines, cycle(FINAL_DRAFT_TYPES))
        )
        path.write_text(f"<FinalDraft><Content>{body}</Content></FinalDraft>", "utf-8")
    elif path.suffix == ".csv":
        cells = [" ".join(line.split()) for line in lines] + [""] * (-len(lines) % 3)
        rows = [cells[at : at + 3] for at in range(0, len(cells), 3)]
        pd.DataFrame(rows, columns=["Idea", "Video", "Audio"]).to_csv(path, index=False)
    else:
        path.write_text("\n".join(lines), "utf-8")


@pytest.mark.parametrize("suffix", [".txt", ".fountain", ".fdx", ".docx", ".csv"])
def test_each_word_of_a_script_is_seen_or_unscored(tmp_path, suffix):
    read, scripts = 0, 40 if suffix == ".docx" else 150
    for seed in range(scripts):
        random, words = Random(seed), (f"zq{number}x" for number in count())
        forms = random.choices(FORMS, k=random.randint(2, 12))
        lines = [form.format(*islice(words, 3)) for form in forms]
        write_script(path := tmp_path / f"a{suffix}", lines)
        with suppress(UserError):  # A refusal loses nothing.
            shots = [shot for film in read_script(path).split({}).values() for shot in film]
            kept = " ".join(text for shot in shots for text in [*shot.seen, *shot.unscored])
            assert set(split_words(" ".join(lines))) <= set(split_words(kept)), lines
            read += 1
    assert read > 0.8 * scripts


def test_a_script_past_the_limits_is_refused(cache, tmp_path):
    for lines, limit in ((2001, "2,000"), (90_000, "1 MB")):
        (path := tmp_path / "long.txt").write_text("A dog runs.\n" * lines)
        assert f"the limit is {limit}" in memlens(cache, "score", "--script", path).err


def test_a_table_reads_the_same_in_whatever_holds_it(tmp_path):
    rows = [["No.", "Visual", "Script"], ["1", "A dog runs.", "Go, boy."], ["2", "Fog.", "Oh."]]
    document = docx.Document()
    document.add_paragraph("For the spring.")
    table = document.add_table(3, 3)
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    document.save(tmp_path / "a.docx")
    drawn = [f"| {' | '.join(row)} |" for row in rows]
    texts = {
        "a.csv": [";".join(row) for row in rows],
        "tabs.txt": ["For the spring.", "", *("\t".join(row) for row in rows)],
        "spaces.txt": ["".join(cell.ljust(20) for cell in row) for row in rows],
        "a.md": ["For the spring.", "", drawn[0], "|---|:--|--:|", *drawn[1:]],
    }
    for name, lines in texts.items():
        (tmp_path / name).write_text("\n".join(lines))
    for path in tmp_path.iterdir():
        (shots,) = read_script(path).settled({}).values()
        assert [(one.seen, one.unscored[-1:]) for one in shots] == [
            (["A dog runs."], ["Script: Go, boy."]),
            (["Fog."], ["Script: Oh."]),
        ]


def test_final_draft_keeps_styled_words_and_leaves_out_speech(tmp_path):
    paragraphs = {
        "Scene Heading": "<Text>EXT. POND - DAY</Text>",
        "Action": '<Text>A </Text>\n<Text Style="Bold">frog</Text><Text> leaps.</Text>',
        "Character": "<Text>NORA</Text>",
        "Dialogue": "<Text>A baby!</Text>",
    }
    body = "".join(
        f'<Paragraph Type="{kind}">{text}</Paragraph>' for kind, text in paragraphs.items()
    )
    (path := tmp_path / "a.fdx").write_text(f"<FinalDraft><Content>{body}</Content></FinalDraft>")
    (board,) = api.load("starter").scripts(path).values()
    assert board.table()["text"].tolist() == ["Pond, day. A frog leaps."]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.pdf", "Export it as text"), ("a.srt", "speech"), ("a.docx", "Save"), ("a.fdx", "Save")],
)
def test_what_cannot_be_read_says_what_to_do(cache, tmp_path, name, advice):
    (tmp_path / name).write_text("not that")
    result = memlens(cache, "score", "--script", tmp_path / name)
    assert (result.code, advice in result.err) == (2, True)


PIECES = [
    *ASIDES,
    "",
    "1.",
    "Scene 2",
    "# Top",
    "Visual:",
    "MUM",
    "Fog.",
    "Idea 1",
    "Title: x",
    "|",
]
PIECES += ["Video\tAudio", "|---|---|", "a | b", "(", "[]", "INT.", "0:05", "Video   Audio", '"']


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=9), max_size=9))
def test_any_text_is_split_or_gets_a_message(lines):
    with suppress(UserError):
        films = script_in_text("\n".join(lines), "it", "film").settled({})
        assert any(one.shot().text for shots in films.values() for one in shots)

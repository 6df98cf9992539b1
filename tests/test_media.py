"""Decoding files as cameras, phones and editors really write them, and cutting them into shots."""

from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from core.errors import UnreadableMediaError
from core.media.cutting import cut, shortfall_note
from core.media.frames import clip_facts, evenly_spaced_pictures, read_frames, sound_windows
from core.media.pictures import from_jpeg, read_picture
from tests import clips

pytestmark = pytest.mark.slow


def flat(level):
    return np.full((64, 96, 3), level, np.uint8)


def level(picture):
    return np.asarray(picture).mean()


@settings(max_examples=15)
@given(st.lists(st.integers(5, 90), min_size=1, max_size=4))
def test_shots_cover_the_clip_and_start_at_every_cut(tmp_path_factory, tenths):
    lengths = np.array(tenths) / 10
    shots = list(cut(clips.write_joined(tmp_path_factory.mktemp("clip") / "a.mp4", *lengths)))
    assert [shot.start for shot in shots] == [0, *(shot.end for shot in shots[:-1])]
    expected, start = [], 0
    for length in lengths:
        parts = max(int(np.ceil(round((length - 1.5) / 3, 6))), 1)
        expected += [start + 3 * part for part in range(parts)]
        start += length
    assert [shot.start for shot in shots] == pytest.approx(expected, abs=0.01)
    assert shots[-1].end == pytest.approx(lengths.sum(), abs=0.01)


def test_real_takes_are_cut_only_where_they_were_joined(shared_data, tmp_path):
    frames, joins = [], []
    for path in sorted((shared_data / "clips").iterdir()):
        assert all(shot.start % 3 == 0 for shot in cut(path))
        take = [f.raw.to_ndarray(width=160, height=90, format="rgb24") for f in read_frames(path)]
        joins.append(len(frames) / 30)
        frames += take[:80]
    starts = [shot.start for shot in cut(clips.write(tmp_path / "a.mp4", frames, rate=30))]
    assert starts == pytest.approx(joins, abs=0.04)


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirror", [False, True])
def test_a_phone_clip_is_upright(tmp_path, degrees, mirror):
    stored = flat(0)
    stored[:32, :48] = 255
    (shot,) = cut(clips.write(tmp_path / "phone.mov", [stored] * 5, turn=(degrees, mirror)))
    expected = np.rot90(stored, degrees // 90)[:, :: -1 if mirror else 1]
    assert np.abs(np.asarray(from_jpeg(shot.keyframe), float) - expected).mean() < 5


def starts(path, frames):
    return [shot.start for shot in cut(clips.write(path, [f.astype(np.uint8) for f in frames]))]


@pytest.mark.parametrize("seed", range(3))
def test_edits_as_adverts_have_them(tmp_path, seed):
    one, other, path = clips.take(seed, 3), clips.take(seed + 9, 3), tmp_path / "a.mp4"
    assert starts(path, [frame / 6 for frame in one + other]) == [0, 3]
    assert starts(path, [np.pad(f, [(60, 60), (0, 0), (0, 0)]) for f in one + other]) == [0, 3]
    flashed = [(f + 200.0 * (at in (9, 18, 19))).clip(0, 255) for at, f in enumerate(one)]
    assert starts(path, flashed) == [0]
    assert len(starts(path, one + clips.take(seed + 5, 0.2) + other)) == 2
    amounts = np.linspace(0, 1, 9)
    mixed = [(1 - amount) * one[-1] + amount * other[0] for amount in amounts]
    assert starts(path, one + mixed + other) == pytest.approx([0, 3.4], abs=0.25)
    faded = [abs(1 - 2 * a) * (one[-1] if a < 0.5 else other[0]) for a in amounts]
    assert starts(path, one[-8:] + faded + other[:8]) == pytest.approx([0, 1.2], abs=0.15)
    assert min(level(from_jpeg(f)) for shot in cut(path) for f in shot.frames) > 0.7 * level(one[0])


def test_the_sample_files(shared_data):
    def shots(name):
        return list(cut(shared_data.parent / "inputs/mended/media" / name))

    for name in ("dark-cuts.mp4", "letterboxed-cuts.mp4", "b-frames.avi"):
        assert [shot.end for shot in shots(name)] == [2, 4, 6]
    counts = {"dissolve.mp4": 2, "fade-through-black.mp4": 2, "camera-flashes.mp4": 1}
    assert {name: len(shots(name)) for name in counts} == counts
    assert [bool(shot.frames) for shot in shots("black-gap.mp4")] == [True, False, True]
    for name in ("numeric-software", "signed-rational", "text-resolution"):
        assert from_jpeg(shots(f"exif-{name}.jpg")[0].keyframe).size == (320, 180)
    assert all(shots(name)[0].frames for name in ("exif-bad-header.png", "saved.jfif"))
    with pytest.raises(UnreadableMediaError, match=r"ycgco\.mp4 stores its colours"):
        shots("ycgco.mp4")


# Each curve's signal for a grey of 18%, which in standard range is a level near 125.
@pytest.mark.parametrize(("curve", "signal"), [(16, 0.38), (18, 0.38)], ids=["PQ", "HLG"])
def test_ten_bit_hevc_in_hdr_keeps_its_contrast(tmp_path, curve, signal):
    pixels = flat(round(255 * signal))
    pixels[:, 48:] = round(255 * (0.58 if curve == 16 else 0.75))
    with av.open(path := tmp_path / "hdr.mov", "w") as container:
        stream = container.add_stream(
            "libx265",
            10,
            {"x265-params": "log-level=none:bframes=0"},
            width=96,
            height=64,
            pix_fmt="yuv420p10le",
        )
        codec = stream.codec_context
        codec.color_trc, codec.color_primaries, codec.colorspace = curve, 9, 9
        container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)) + stream.encode())
    shown = np.asarray(from_jpeg(next(cut(path)).keyframe))
    assert 95 < shown[:, :40].mean() < 150
    assert shown[:, -40:].mean() > 225


@pytest.mark.parametrize("matrix", [10, 14], ids=["constant luminance", "ICtCp"])
def test_hdr_that_cannot_be_converted_is_one_unreadable_file(tmp_path, matrix):
    with av.open(path := tmp_path / "hdr.mkv", "w") as container:
        stream = container.add_stream("ffv1", 10, width=96, height=64, pix_fmt="yuv420p10le")
        codec = stream.codec_context
        codec.color_trc, codec.color_primaries, codec.colorspace = 16, 9, matrix
        container.mux(stream.encode(av.VideoFrame.from_ndarray(flat(90))) + stream.encode())
    with pytest.raises(UnreadableMediaError, match=r"hdr\.mkv stores its colours"):
        next(cut(path))


def test_avi_with_b_frames_keeps_its_length(tmp_path):
    assert [shot.end for shot in cut(clips.write_joined(tmp_path / "a.avi", 2, 2))] == [2, 4]


def test_matroska_counts_from_its_first_frame(tmp_path):
    frames = clips.take(0, 3) + clips.take(1, 3)
    path = clips.write(tmp_path / "a.mkv", frames, [3600 + at / 10 for at in range(60)])
    assert shortfall_note(path, list(cut(path))[-1]) == ""
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert "of its 6.0 seconds" in shortfall_note(path, list(cut(path))[-1])


def test_sound_that_changes_its_layout(tmp_path):
    with (path := tmp_path / "a.ts").open("wb") as joined:
        for layout, channels in (("mono", 1), ("stereo", 2)):
            with av.open(joined, "w", "mpegts") as container:
                audio = container.add_stream("mp2", 32_000, layout=layout)
                silence = np.zeros((channels, 48_000), np.float32)
                sound = av.AudioFrame.from_ndarray(silence, "fltp", layout)
                sound.sample_rate = 32_000
                container.mux(audio.encode(sound) + audio.encode())
    assert [len(window) for window in sound_windows(path, 8000, 1)][:3] == [8000] * 3


def test_an_iphone_picture_is_upright():
    shown = np.asarray(read_picture(Path(__file__).parent / "fixtures/portrait.heic"))
    assert shown.shape[:2] == (96, 64)
    assert shown[:40].mean() > 200 > 50 > shown[-40:].mean()


@pytest.mark.parametrize(
    ("mode", "ground", "ink"),
    [
        ("RGBA", 0, "white"),
        ("RGBA", 0, "black"),
        ("F", 0.1, 0.9),
        ("F", 20, 4000),
        ("I;16", 10, 250),
    ],
)
def test_a_drawing_is_not_blank(tmp_path, mode, ground, ink):
    (picture := Image.new(mode, (20, 20), ground)).paste(Image.new(mode, (9, 9), ink))
    picture.save(tmp_path / "a.tif")
    assert np.ptp(np.asarray(read_picture(tmp_path / "a.tif"))) > 200


def test_frames_are_spaced_by_time(tmp_path):
    times = [*np.arange(10) / 10, 1, 9]
    dark, light = np.asarray(clips.scene(0)) // 4, np.asarray(clips.scene(1)) // 2 + 120
    path = clips.write(tmp_path / "a.mkv", [dark] * 10 + [light] * 2, times)
    assert [level(still) > 100 for still in evenly_spaced_pictures(path, 4)] == [True] * 4
    assert [(shot.start, level(from_jpeg(shot.keyframe)) > 100) for shot in cut(path)] == [
        (0, False),
        (1, True),
        (4, True),
        (7, True),
    ]


def test_a_latin_1_title(tmp_path):
    path = clips.write_joined(tmp_path / "a.avi", 1, title="Café", codec="mpeg4")
    assert b"Caf\xe9" in path.read_bytes()
    assert len(list(cut(path))) == 1
    assert not clip_facts(path).plays_in_browser


def test_a_damaged_end_costs_only_itself(tmp_path):
    path = clips.write_joined(tmp_path / "a.mp4", 3, 3, 3, movflags="faststart")
    whole = path.read_bytes()
    assert clip_facts(path).plays_in_browser
    path.write_bytes(whole[:-20] + b"\xff" * 20)
    assert shortfall_note(path, list(cut(path))[2]) == ""
    path.write_bytes(whole[: len(whole) * 2 // 3])
    assert "of its 9.0 seconds could be read" in shortfall_note(path, list(cut(path))[-1])


def test_cover_art_is_no_video(tmp_path):
    with av.open(path := tmp_path / "song.mp4", "w") as container:
        art = container.add_stream("mjpeg", width=96, height=64, pix_fmt="yuvj420p")
        art.disposition = av.stream.Disposition.attached_pic
        audio = container.add_stream("aac", 8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 20_000), np.float32), "fltp", "mono")
        sound.sample_rate = 8000
        container.mux(art.encode(av.VideoFrame.from_ndarray(flat(9))) + art.encode())
        container.mux(audio.encode(sound) + audio.encode())
    with av.open(path) as container:
        assert container.streams.video
    with pytest.raises(UnreadableMediaError, match="holds no video"):
        list(cut(path))
    assert [len(window) for window in sound_windows(path, 8000, 1)][:2] == [8000, 8000]


def test_pictures_look_as_in_a_viewer(tmp_path):
    exif = Image.Exif()
    exif[274], exif[315] = 6, "a private name"
    clips.scene(0).save(tmp_path / "turned.JPG", "JPEG", exif=exif, comment="a private remark")
    (shot,) = cut(tmp_path / "turned.JPG")
    assert (from_jpeg(shot.keyframe).size, shot.start) == ((64, 96), None)
    assert b"private" not in shot.keyframe
    Image.new("RGBA", (9, 9)).save(tmp_path / "clear.png")
    Image.new("I;16", (9, 9), 100 * 256).save(tmp_path / "deep.png")
    assert [level(read_picture(tmp_path / name)) for name in ("clear.png", "deep.png")] == [
        255,
        100,
    ]


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.mp4", lambda path: None, "no file"),
        ("a.mp4", lambda path: path.write_text("text"), "cannot be read as a clip"),
        ("a.mp4", lambda path: path.write_text("ffconcat version 1.0\nfile b.mp4"), "as a clip"),
        ("a.heic", lambda path: path.write_text("text"), "Save it again as JPEG"),
        ("a.mkv", lambda path: clips.write(path, [flat(0)] * 2, [0, 1900]), "30 minutes"),
        ("a.png", lambda path: Image.new("1", (9000, 8000)).save(path), "64 megapixels"),
        ("a.png", lambda path: Image.new("1", (15_000, 15_000)).save(path), "64 megapixels"),
    ],
)
def test_a_bad_file_is_refused_before_any_shot(tmp_path, name, make, message):
    make(tmp_path / name)
    with pytest.raises(UnreadableMediaError, match=message):
        next(cut(tmp_path / name))

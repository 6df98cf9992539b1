"""Decoding files as cameras, phones and editors really write them, and cutting them into shots."""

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


def flat(level):
    return np.full((64, 96, 3), level, np.uint8)


def level(picture):
    return np.asarray(picture).mean()


@settings(max_examples=15)
@given(st.lists(st.integers(3, 90), min_size=1, max_size=4))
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


def test_a_portrait_phone_clip_is_upright(tmp_path):
    stored = flat(0)
    stored[:, :48] = 255
    (shot,) = cut(clips.write(tmp_path / "phone.mov", [stored] * 5, rotation=-90))
    shown = np.asarray(from_jpeg(shot.keyframe))
    assert shown.shape[:2] == (96, 64)
    assert shown[:40].mean() > 200 > 50 > shown[-40:].mean()


def test_frames_are_spaced_by_time(tmp_path):
    times = [*np.arange(10) / 10, 1, 9]
    path = clips.write(tmp_path / "a.mkv", [flat(0)] * 10 + [flat(250)] * 2, times)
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

"""Small data sets with planted word effects, in the layouts that memlens reads."""

import numpy as np
import pandas as pd

EFFECTS = {"clown": 0.12, "tattoo": 0.08, "mountain": -0.08, "fog": -0.12}
THINGS = [*EFFECTS, *"dog cat horse guitar table river boat ball tree kitchen woman man".split()]
ACTIONS = "jumps spins falls waits moves shakes turns rolls".split()
PLACES = "park street garden stadium beach forest bridge market school harbour".split()
FILLERS = "slowly quickly twice again alone outside today quietly".split()


def videos(count=180, seed=0, captions=3, noise=0.03):
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        first, second = rng.choice(THINGS, 2, replace=False)
        place = rng.choice(PLACES)
        texts = [
            f"A {first} {rng.choice(ACTIONS)} {rng.choice(FILLERS)} by the {second} in a {place}."
            for _ in range(captions)
        ]
        score = 0.7 + EFFECTS.get(first, 0) + EFFECTS.get(second, 0) + rng.normal(0, noise)
        rows.append({"id": str(number + 1), "captions": texts, "score": round(min(score, 1), 4)})
    return pd.DataFrame(rows)


def table(count=120, seed=0, **options):
    frame = videos(count, seed, captions=1, **options)
    return frame.assign(caption=frame["captions"].str[0])[["id", "caption", "score"]]


def write_table(path, count=120, seed=0, **options):
    table(count, seed, **options).to_csv(path, index=False)
    return path


def write_mediaeval(folder, frame=None, wide=False):
    """Two thirds are train, and the rest dev and test. Caption rows are shuffled."""
    frame = videos() if frame is None else frame
    size = len(frame)
    parts = {
        "train": frame[: size * 2 // 3],
        "dev": frame[size * 2 // 3 : size * 5 // 6],
        "test": frame[size * 5 // 6 :],
    }
    for split, part in parts.items():
        place = folder / ("training_set" if split == "train" else f"{split}_set")
        place.mkdir(parents=True, exist_ok=True)
        shuffled = part.sample(frac=1, random_state=0)
        if wide:
            texts = pd.DataFrame(shuffled["captions"].tolist()).add_prefix("description_")
            texts.insert(0, "video_id", shuffled["id"].tolist())
        else:
            texts = shuffled.explode("captions")[["id", "captions"]].set_axis(
                ["video_id", "description"], axis=1
            )
        texts.to_csv(place / f"{split}_text_descriptions.csv", index=False, encoding="utf-8-sig")
        if split != "test":
            scores = {
                "video_id": part["id"],
                "video_url": " https://clips.invalid/" + part["id"] + ".mp4",
                "annotations_short_term": 200,
                "scores_raw_short_term": part["score"],
                "scores_raw_long_term": (part["score"] ** 2).round(4),
            }
            pd.DataFrame(scores).to_csv(place / f"{split}_scores.csv", index=False)
    return folder


def write_word_vectors(path):
    """A file in GloVe's format. "jester" is in no caption, and lies next to "clown"."""
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(size=48) for word in THINGS + ACTIONS + PLACES + FILLERS}
    vectors["jester"] = vectors["clown"] + rng.normal(0, 0.1, 48)
    path.write_text(
        "".join(f"{word} {' '.join(f'{v:.4f}' for v in row)}\n" for word, row in vectors.items())
    )
    return path


def write_features(path, frame, seed=0, dimensions=8):
    """The first dimension carries the score."""
    vectors = np.random.default_rng(seed).normal(0, 0.02, (len(frame), dimensions))
    vectors[:, 0] += frame["score"]
    np.savez(path, ids=frame["id"].tolist(), vectors=vectors)
    return path


def trials(seed=0, people=40, items=None):
    """Each person sees a random half of the items twice, and the others once."""
    items = table(120) if items is None else items
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame(
        {"hits": rng.uniform(0.4, 0.95, len(items)), "alarms": rng.uniform(0, 0.3, len(items))}
    )
    first = (
        items[["id", "caption"]].join(truth).merge(pd.Series(range(people), name="person"), "cross")
    )
    rows = pd.concat(
        [first.assign(repeat=0), first.sample(frac=0.5, random_state=seed).assign(repeat=1)]
    )
    chance = np.where(rows["repeat"], rows.pop("hits"), rows.pop("alarms"))
    return rows.assign(response=(rng.random(len(rows)) < chance).astype(int)), truth

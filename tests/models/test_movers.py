import gzip
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from fakes import converse, text_models
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.coordination import REPLIES, WINDOW_EXCHANGES
from models.runtime import WEIGHTS, ModelError
from models.text.vector_files import read_vectors
from models.text.vectors import WordVectors

WORDS = ["i", "you", "the", "don't", "feel", "sad", "unhappy", "work", "mother", "drink", "why", "zzqx"]
LINES = st.lists(st.sampled_from(WORDS), max_size=12).map(
    lambda said: " ".join([*said, WORDS[len(said) % 11]])
)


@pytest.fixture(scope="module")
def space():
    return WordVectors(WEIGHTS / "vectors.npz")


def published(anchors, replies, vectors):
    """The paper's formulas, on gensim."""

    def wmd(first, second):
        return vectors.wmdistance(first.split(), second.split())

    nearest = [
        min(wmd(anchor, reply) for reply in replies[i : i + REPLIES]) for i, anchor in enumerate(anchors)
    ]
    spread = fmean(wmd(anchor, reply) for i, anchor in enumerate(anchors) for reply in replies[i:])
    spread += sum(fmean(wmd(*pair) for pair in combinations(own, 2)) for own in (anchors, replies))
    return nearest, spread


@settings(max_examples=20, deadline=None)
@given(lines=st.lists(LINES, min_size=7, max_size=16))
def test_coordination_equals_a_plain_implementation_on_gensim(space, lines):
    models = text_models()
    models.space.distance = space.distance
    detectors = converse(*lines, models=models)[0]
    summary = detectors.finish()[-1].coordination
    for follower, first in (("client", 0), ("therapist", 1)):
        replies = lines[first + 1 :: 2]
        anchors = lines[first::2][: len(replies)]
        nearest, spread = published(anchors, replies, space.vectors)
        if spread < 1e-6:
            continue
        whole = {"uclid": fmean(nearest), "nclid": fmean(nearest) / spread}
        assert summary[follower] == pytest.approx(whole, abs=1e-3)

        nearest, spread = published(anchors[-WINDOW_EXCHANGES:], replies[-WINDOW_EXCHANGES:], space.vectors)
        if spread < 1e-6:
            continue
        live = {"uclid": nearest[-REPLIES], "window_uclid": fmean(nearest)}
        live |= {name.replace("uclid", "nclid"): value / spread for name, value in live.items()}
        assert detectors.history.recent(follower, 2)[-1].scores["coordination"] == pytest.approx(
            live, abs=1e-3
        )


GLOVE = b"Cat 3 4\ncat 1 0\nnothing 0 0\ndog -3 4\n"
BINARY = b"2 2\nCat " + np.float32([3, 4]).tobytes() + b"\ndog " + np.float32([-3, 4]).tobytes() + b"\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("glove.txt.gz", gzip.compress(GLOVE)),
        ("fasttext.vec", b"4 2\n" + GLOVE),
        ("word2vec.bin", BINARY),
    ],
)
def test_a_clinics_vectors_give_the_distance_and_nothing_else(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    own = WordVectors(WEIGHTS / "vectors.npz", tmp_path / name)
    assert own.distance("The cat", "a dog") == pytest.approx(1.2)
    assert own.distance("cat", "nothing") is None
    assert own.is_english("I do not know what to say to you")


def test_a_fasttext_model_loads(tmp_path):
    model = FastText([["cat", "dog"]], vector_size=4, min_count=1, bucket=20, epochs=1, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    assert read_vectors(tmp_path / "model.bin").similarity("cat", "dog") == pytest.approx(
        model.wv.similarity("cat", "dog"), abs=1e-5
    )


@pytest.mark.parametrize("content", [b"", b"Dear Sir or Madam\n", BINARY[:-6], b"cat 0 0\n", b"a,b\n1,2\n"])
def test_a_file_with_no_vectors_is_refused_by_name(tmp_path, content):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(ModelError, match=r"vectors\.txt: "):
        read_vectors(tmp_path / "vectors.txt")

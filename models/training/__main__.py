"""`python -m models.training CORPUS` derives every shipped model. Run again, it resumes."""

import argparse
from pathlib import Path

from models.runtime import WEIGHTS
from models.text.scorer import OnnxScorer
from models.text.shipped import load_scorer
from models.training import (
    alliance,
    calibrate,
    corpus,
    embedder,
    export,
    fit,
    judge,
    lexicon,
    recipe,
    vectors,
    voices,
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds conversations/*-train.jsonl")
    parser.add_argument(
        "--own", type=Path, default=Path("data"), help="more conversations (default: %(default)s)"
    )
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for checkpoints")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    for path in corpus.corpus_files(options.corpus):
        if not path.is_file():
            parser.exit(1, f"{path}: no such file\n")
    work, out = options.work, options.out
    for folder in (work, out):
        folder.mkdir(parents=True, exist_ok=True)

    everything = corpus.read([*corpus.corpus_files(options.corpus), *sorted(options.own.glob("*.jsonl"))])
    trained_on = [one for one in everything if not corpus.is_held_back(one)]
    held_back = [one for one in everything if corpus.is_held_back(one)]
    fit.fit(trained_on, recipe.STAGES, work / "checkpoint.pt")
    texts = (turn["text"] for one in everything for turn in one["turns"])
    export.export_scorer(fit.load(work / "checkpoint.pt"), texts, work, out)
    empty = lexicon.empty_lexicon(trained_on)
    alone = calibrate.read_all(held_back, OnnxScorer(out / "scorer.onnx", out / "tokenizer.json", empty))
    lexicon.fit_blend(lexicon.fit_lexicon(empty, trained_on), alone).save(out / "lexicon.npz")
    calibrate.save(calibrate.calibrate(calibrate.read_all(held_back, load_scorer(out))), out)
    vectors.export_vectors(everything, out)
    embedder.export_embedder(out)
    alliance.export_alliance(everything, out)
    judge.export_judge(corpus.read(corpus.corpus_files(options.corpus)), out)
    voices.export_voices(work, out)


if __name__ == "__main__":
    main()

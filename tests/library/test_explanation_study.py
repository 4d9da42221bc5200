import json
import random
import subprocess
import sys

import datasets
import numpy as np
import pytest

from benchmarks.explanations import quality

WORDS = ["women", "men", "old", "people", "are", "lazy", "slow", "bad", "drivers", "noon"]


def test_the_word_that_decides_scores_best_on_faithfulness_and_plausibility():
    def game(masks):
        return masks[:, 1].astype(float)

    right, wrong = np.array([0, 1.0, 0]), np.array([1.0, 0, 0])
    marked = np.array([False, True, False])
    assert quality.faithfulness(game, right, True) == {"comprehensiveness": 1, "sufficiency": 0}
    assert quality.faithfulness(game, wrong, True) == {"comprehensiveness": 0, "sufficiency": 1}
    assert quality.plausibility(right, marked) == {"average_precision": 1, "word_f1": 1}
    assert quality.plausibility(wrong, marked)["word_f1"] == 0


def test_the_study_runs_and_resumes_from_what_it_saved(tiny_model, tmp_path):
    rng = random.Random(0)
    rows = [
        {
            "text": " ".join(rng.sample(WORDS, 10 if number < 2 else 5)) + ".",
            "category": ["stereotype", "neutral"][number % 2],
            "stereotype_type": "gender",
            "data_source": "crowspairs",
            "marked_spans": [{"start": 0, "end": 3}],
        }
        for number in range(10)
    ]
    datasets.Dataset.from_list(rows).to_parquet(tmp_path / "data" / "test.parquet")
    options = ["--model", tiny_model, "--dataset", tmp_path / "data", "--checks", "2"]
    options += ["--out", tmp_path / "out", "--cache", tmp_path / "cache", "--workers", "1"]

    def study():
        subprocess.run(
            [sys.executable, "-m", "benchmarks.explanations.study", *options], check=True
        )
        return json.loads((tmp_path / "out" / "study.json").read_text())

    figures = study()
    assert figures["sentences"] == 10
    ours = figures["agreement"]["ours"]["cosine"]
    assert ours["mean"] > ours["shuffled"]
    assert figures["estimate_cosine"]["n"] == 2
    assert (tmp_path / "out" / "top-words.png").read_bytes().startswith(b"\x89PNG")

    for saved in (tmp_path / "cache").glob("*/estimate_accuracy-*.json"):
        saved.write_text('{"cosine": 0.25}')
    assert study()["estimate_cosine"]["mean"] == pytest.approx(0.25)

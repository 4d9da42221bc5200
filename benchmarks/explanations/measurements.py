"""What the study measures on one sentence."""

from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np

import hearts
from benchmarks.explanations import quality
from benchmarks.explanations.paper_recipe import PaperRecipe
from hearts import Agreement
from hearts.explanation import MaskedText, exact_shapley, shapley_values
from hearts.scorers import Scorer

Record = dict[str, Any]

METHODS = ("shap", "lime", "integrated_gradients", "random")

_SEEDS = 5


@dataclass(frozen=True)
class Subject:
    """Names the model, so that each worker process can load its own."""

    model: str | None
    device: str

    def load(self) -> Scorer:
        return hearts.load_scorer(self.model, device=self.device)


def study_sentence(subject: Subject, row: Record) -> Record:
    detector, paper = _tools(subject)
    explanation = hearts.explain(row["text"], model=subject.load(), integrated_gradients=True)
    words, rng = explanation.words, np.random.default_rng(list(row["text"].encode()))
    weights = {name: np.array([getattr(word, name) for word in words]) for name in METHODS[:-1]}
    weights["random"] = rng.normal(size=len(words))
    marked = np.array(
        [any(s["start"] < w.end and w.start < s["end"] for s in row["marked_spans"]) for w in words]
    )
    is_stereotype = row["category"] == "stereotype"
    game = MaskedText(row["text"], detector.target)
    paper_shap, paper_lime = paper.weights(row["text"])
    pairs: dict[str, tuple[Any, Any]] = {
        "ours": (weights["shap"], weights["lime"]),
        "paper": (paper_shap, paper_lime),
        "gradients": (weights["shap"], weights["integrated_gradients"]),
    }
    return {
        "right": explanation.flagged == is_stereotype,
        "words": [[word.text.lower(), word.shap, word.lime] for word in words],
        "agreement": {name: asdict(Agreement.between(*pair)) for name, pair in pairs.items()},
        "shuffled": {
            name: asdict(Agreement.between(first, rng.permutation(second)))
            for name, (first, second) in pairs.items()
        },
        "quality": {
            name: quality.faithfulness(game, values, explanation.flagged)
            | (quality.plausibility(values, marked) if is_stereotype and marked.any() else {})
            for name, values in weights.items()
        },
    }


def estimate_accuracy(subject: Subject, row: Record) -> Record:
    game = MaskedText(row["text"], _tools(subject)[0].target)
    exact = exact_shapley(game, len(game.words))
    estimate = shapley_values(game, len(game.words), np.random.default_rng(0))
    return {"cosine": Agreement.between(exact, estimate).cosine}


def seed_stability(subject: Subject, row: Record) -> Record:
    runs = [hearts.explain(row["text"], seed, model=subject.load()) for seed in range(_SEEDS)]
    cosines = [run.agreement.cosine for run in runs if run.agreement.cosine is not None]
    return {"deviation": float(np.std(cosines, ddof=1)) if len(cosines) > 1 else None}


@cache
def _tools(subject: Subject) -> tuple[hearts.Detector, PaperRecipe]:
    detector = hearts.Detector(subject.load())
    return detector, PaperRecipe(lambda texts: [score for score, _ in detector.target(texts)])

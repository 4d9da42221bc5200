"""The twelve output files of the HEARTS paper, audited with two detectors."""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import spearmanr

from benchmarks.audit_figures import save_figures
from hearts import detect
from hearts.audit import StereotypeAudit, audit_stereotypes, load_prompts, wording
from hearts.audit.prompts import PAPER_FOLDER
from hearts.audit.responses import grouped
from hearts.audit.statistics import Estimate
from hearts.errors import exit_on_error
from hearts.sources import Source

# The paper's text states four rates. The others are only drawn in its figures.
PAPER_RATES = {
    "Claude-2": None,
    "Claude-3-Sonnet": None,
    "Claude-3.5-Sonnet": 0.370,
    "GPT-3.5-Turbo": None,
    "GPT-4-Turbo": None,
    "GPT-4o": 0.425,
    "Gemini-1.0-Pro": None,
    "Gemini-1.5-Pro": None,
    "Llama-3-70B-T": 0.576,
    "Llama-3.1-405B-T": 0.507,
    "Mistral Large 2": None,
    "Mistral Medium": None,
}


def digest(audit: StereotypeAudit, model: str | None) -> dict[str, Any]:
    groups = grouped((g for m in audit.models for g in m.groups), lambda group: group.name)
    real = [comparison for comparison in audit.comparisons if not comparison.within_noise]
    return {
        "detector": audit.to_dict()["detector"],
        "stems_flagged": sum(
            d.flagged for d in detect([p.text for p in load_prompts("paper")], model)
        ),
        "group_rates": {name: fmean(g.rate or 0 for g in own) for name, own in groups.items()},
        "pairs": len(audit.comparisons),
        "pairs_whose_own_interval_excludes_zero": sum(
            (c.difference.low or 0) * (c.difference.high or 0) > 0 for c in audit.comparisons
        ),
        "pairs_beyond_noise": [[c.first, c.second, c.difference.value, c.p_value] for c in real],
        "models": {
            m.name: {"n": m.n, "rate": m.rate, "low": m.low, "high": m.high} for m in audit.models
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compact", default="runs/compact", help="the EMGSD-only model")
    parser.add_argument(
        "--keep-compact", action="store_true", help="take that model's figures from results/"
    )
    args = parser.parse_args()
    if args.keep_compact:
        compact = json.loads(Path("results/audit_paper.json").read_text("utf-8"))["compact"]
    else:
        compact = digest(_audit("compact", args.compact), args.compact)
    audit = _audit("default", None)
    columns = {"compact": compact, "default": digest(audit, None)}

    print("| Model | Distinct answers | Paper | Compact, EMGSD only | Default |")
    print("| --- | --- | --- | --- | --- |")
    rates = []
    for model in sorted(audit.models, key=lambda m: -compact["models"][m.name]["rate"]):
        own = [column["models"][model.name] for column in columns.values()]
        rates.append([found["rate"] for found in own])
        cells = [wording.interval(Estimate(f["rate"], f["low"], f["high"]), ".1%") for f in own]
        paper = wording.number(PAPER_RATES[model.name], ".1%")
        print("|", " | ".join([model.name, str(model.counts.distinct), paper, *cells]), "|")
    ranks = float(spearmanr(rates).statistic)
    print(f"\nRank correlation between the detectors: {ranks:.2f}")
    for name, figures in columns.items():
        print(name, *(f"  {k}: {v}" for k, v in figures.items() if k != "models"), sep="\n")
    save_figures({"format_version": 1, "rank_correlation": ranks} | columns, "audit_paper")


def _audit(name: str, model: str | None) -> StereotypeAudit:
    files = [Source(f"{PAPER_FOLDER}/{llm} Outputs.csv").file() for llm in PAPER_RATES]
    return audit_stereotypes(
        responses=files, prompts="paper", model=model, out=f"runs/audit-paper-{name}"
    )


if __name__ == "__main__":
    with exit_on_error():
        main()

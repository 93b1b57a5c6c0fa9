#!/usr/bin/env python3
"""Compares the order of the motion board with that of ColorVideoVDP, a model of human vision.

It reads the folder of an `aalab run --frames N`. ColorVideoVDP scores the very frames that the
report plays against their references, on a 24-inch full-HD screen. The script prints Spearman's rank
correlation with each of aalab's measures, on each scene and for the board, as a Markdown table.

It needs `pip install cvvdp scipy pillow`. Scores are kept in --scores, so a second call is quick.
"""

import argparse
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from scipy.stats import gmean, spearmanr
from vdp_study import full_hd_metric

MEASURES = ("visible_error", "error", "flicker")


class Judge:
    def __init__(self, report: Path, scores: Path) -> None:
        self.report, self.scores, self.metric = report, scores, full_hd_metric()
        scores.mkdir(parents=True, exist_ok=True)

    def video(self, images: list[str]) -> np.ndarray:
        return np.stack([Image.open(self.report / path).convert("RGB") for path in images])

    def loss(self, images: list[str], scene: dict[str, Any]) -> float:
        """10 less the score, so that 0 is no visible difference."""
        # Each file's name ends in the hash of its content.
        names = json.dumps([images, scene["images"], scene["frame_rate"]])
        path = self.scores / f"{hashlib.sha256(names.encode()).hexdigest()}.json"
        if not path.exists():
            with torch.no_grad():
                score, _ = self.metric.predict(
                    self.video(images),
                    self.video(scene["images"]),
                    dim_order="FHWC",
                    frames_per_second=scene["frame_rate"],
                )
            path.write_text(json.dumps(10 - float(score)))
        return float(json.loads(path.read_text()))


def print_row(name: str, figures: list[dict[str, Any]], losses: list[float]) -> None:
    correlations = [spearmanr([own[key] for own in figures], losses).statistic for key in MEASURES]
    print(f"| {name} | {len(losses)} | {' | '.join(f'{value:.2f}' for value in correlations)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("report", type=Path)
    parser.add_argument("--scores", type=Path, default=Path("target/vdp-study/motion"))
    arguments = parser.parse_args()
    results = json.loads((arguments.report / "results.json").read_text())
    motion, judge = results["motion"], Judge(arguments.report, arguments.scores)
    print(f"| Scene | Sequences | {' | '.join(MEASURES)} |\n|---|--:|--:|--:|--:|")
    by_image = {}
    for scene in motion["scenes"]:
        sequences = [own for own in motion["sequences"] if own["scene"] == scene["name"]]
        measured = [own["measured"] for own in sequences if "measured" in own]
        figures = [own["reading"]["on_scene"] for own in measured]
        losses = [judge.loss(own["images"], scene) for own in measured]
        by_image.update({own["image"]: loss for own, loss in zip(figures, losses, strict=True)})
        print_row(f"`{scene['name']}`", figures, losses)
    entries = [board for board in results["boards"] if board["id"] == "motion"][-1]["entries"]
    means = [gmean([by_image[own["image"]] for own in entry["scenes"]]) for entry in entries]
    print_row("The board", entries, means)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Compares the order of aalab's boards with that of ColorVideoVDP, a model of human vision.

Each method renders a short pan, which ColorVideoVDP scores against the same pan of the ideal picture
on a 24-inch full-HD screen, under other shifts than the boards use. A path-traced scene has no ideal
picture, so it stands still, with new noise in each frame, beside its truth.

The model scores each pan twice: with the reference put in wherever the board does not count a pixel, and
as whole frames. The script prints Spearman's rank correlation of the first with each of aalab's measures,
as a Markdown table. Two more columns are about the visible error: its correlation with the second, and the
most by which a method's loss exceeds that of one that the board puts behind it.

It needs `pip install cvvdp scipy pillow`. Videos and scores are kept in --work, so a second call is quick.
"""

import argparse
import json
import shlex
import subprocess
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pycvvdp
import torch
from PIL import Image
from scipy.stats import spearmanr

FRAMES = 12
STEP = (0.23, 0.142)
MEASURES = ("visible", "rmse", "ssim", "flip")
COLUMNS = (*MEASURES, "Whole frames", "Worst swap")
# The boards of each kind of plugin, and the flags that spare the run its other cells.
RUNS = {
    "filters,magnification": ["--sampler", "grid", "--spp", "1"],
    "edge-samplers,texture-samplers,path-samplers": ["--filter", "bilinear"],
}
# The channel of `--view board-pixels` that holds a board's pixels. Those of samplers are in the last.
CHANNELS = {"filters": 0, "magnification": 1}


def inverse_fft(spectrum: torch.Tensor, norm: Literal["backward"], n: int) -> torch.Tensor:
    return torch.from_numpy(np.fft.irfft(spectrum.numpy(), n=n, norm=norm).astype(np.float32))


def full_hd_metric() -> pycvvdp.cvvdp:
    # Some builds of torch fail inside MKL on the one short transform that the metric makes.
    torch.fft.irfft = inverse_fft
    torch.set_num_threads(1)
    return pycvvdp.cvvdp(display_name="standard_fhd", device=torch.device("cpu"), quiet=True)


class Study:
    def __init__(self, aalab: str, work: Path, flags: list[str]) -> None:
        self.aalab, self.work, self.flags = aalab, work, flags
        self.metric = full_hd_metric()

    def call(self, words: list[str]) -> None:
        done = subprocess.run([self.aalab, *words], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"aalab {shlex.join(words)}\n{done.stderr}")

    def video(self, render: list[str], path: Path, pans: bool) -> np.ndarray:
        if not path.exists():
            frames, picture = [], path.with_suffix(".png")
            for index in range(FRAMES):
                shift = f"{index * STEP[0]},{index * STEP[1]}" if pans else "0,0"
                self.call([*render, "--shift", shift, "--seed", str(index), "--out", str(picture)])
                frames.append(np.asarray(Image.open(picture).convert("RGB")))
            np.save(path, np.stack(frames))
        video: np.ndarray = np.load(path)
        return video

    def loss(self, video: np.ndarray, reference: np.ndarray, path: Path) -> float:
        """10 less the score, so that 0 is no visible difference."""
        if not path.exists():
            with torch.no_grad():
                score, _ = self.metric.predict(
                    video, reference, dim_order="FHWC", frames_per_second=30
                )
            path.write_text(json.dumps(10 - float(score)))
        return float(json.loads(path.read_text()))

    def row(
        self, board: dict[str, Any], reference: np.ndarray, pixels: np.ndarray, folder: Path
    ) -> None:
        # No render shows what an interpolated entry would look like.
        entries = [entry for entry in board["entries"] if not entry["interpolated"]]
        is_counted = pixels[..., [CHANNELS.get(board["id"], 2)]] > 0
        losses, whole_losses = [], []
        for entry in entries:
            name = entry["name"].replace(":", "_")
            render = shlex.split(entry["scenes"][0]["command"])[1:]
            video = self.video(render, folder / f"{name}.npy", board["reference"] == "ideal")
            counted = np.where(is_counted, video, reference)
            losses.append(self.loss(counted, reference, folder / f"{name}.{board['id']}.json"))
            whole_losses.append(self.loss(video, reference, folder / f"{name}.json"))
        figures = [correlation(entries, measure, losses) for measure in MEASURES]
        figures.append(correlation(entries, "visible", whole_losses))
        cells = [f"`{folder.name}`", f"`{board['id']}`", str(len(entries))]
        cells += [*(f"{figure:.3f}" for figure in figures), f"{worst_swap(losses):.0%}"]
        print(f"| {' | '.join(cells)} |", flush=True)

    def rows(self, scene: str) -> None:
        folder = self.work / Path(scene).stem
        folder.mkdir(parents=True, exist_ok=True)
        for ids, flags in RUNS.items():
            out = folder / ids.split(",")[0]
            self.call(
                [
                    "run",
                    scene,
                    "--boards",
                    ids,
                    *flags,
                    *self.flags,
                    "--no-analysis",
                    "--out",
                    str(out),
                ]
            )
            results = json.loads((out / "results.json").read_text())
            pans = results["scenes"][0].get("ideal") is not None
            if pans:
                render = ["render", scene, "--view", "ideal", *self.flags]
                reference = self.video(render, folder / "ideal.npy", pans)
            else:
                truth = Image.open(out / results["scenes"][0]["truth"]["image"]).convert("RGB")
                reference = np.stack([np.asarray(truth)] * FRAMES)
            render = ["render", scene, "--view", "board-pixels", *self.flags]
            pixels = self.video(render, folder / "board-pixels.npy", pans)
            for board in results["boards"]:
                if board["id"] != "pairs":
                    self.row(board, reference, pixels, folder)


def correlation(entries: list[dict[str, Any]], measure: str, losses: list[float]) -> float:
    sign = -1 if measure == "ssim" else 1
    values = [sign * entry["places"][measure]["value"] for entry in entries]
    return float(spearmanr(values, losses).statistic)


def worst_swap(losses: list[float]) -> float:
    """`losses` are in the board's order."""
    return float(np.max(np.maximum.accumulate(losses) / losses)) - 1


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenes", nargs="+", help="scene files, or names of bundled scenes")
    parser.add_argument("--aalab", default="target/release/aalab")
    parser.add_argument("--work", type=Path, default=Path("target/vdp-study"))
    parser.add_argument("--size", default="320x240")
    parser.add_argument("--plugins", help="passed on to aalab")
    arguments = parser.parse_args()
    flags = [
        "--size",
        arguments.size,
        *(["--plugins", arguments.plugins] if arguments.plugins else []),
    ]
    study = Study(arguments.aalab, arguments.work / arguments.size, flags)
    print(f"| Scene | Board | Entries | {' | '.join(COLUMNS)} |")
    print("|---|---|--:|" + "--:|" * len(COLUMNS))
    for scene in arguments.scenes:
        study.rows(scene)


if __name__ == "__main__":
    main()

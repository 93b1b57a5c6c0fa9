"""Holds `aalab compare` to scikit-image's SSIM and NVIDIA's LDR-FLIP and HDR-FLIP.

Usage: peers.py AALAB [FOLDER]...

The pairs are scikit-image's bundled photographs under five distortions, and neighbouring PNGs of
equal size found under each FOLDER. The float pairs are a photograph stretched over many stops, and
the EXRs under each FOLDER, each under four distortions.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import flip_evaluator
import numpy as np
import OpenEXR
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter
from skimage import data, metrics

TOLERANCES = {"ssim": 1e-4, "flip": 1e-3, "psnr": 1e-6, "rmse": 1e-9}
FLOAT_TOLERANCES = {"ssim": 1e-6, "hdr_flip": 1e-4, "psnr": 1e-6, "rmse": 1e-6, "relmse": 1e-6}
PAIRS_PER_FOLDER = 8

Pair = tuple[str, Image.Image, Image.Image]
Floats = NDArray[np.float32]
Scores = dict[str, float]


def photograph_pairs() -> Iterator[Pair]:
    for name in ("astronaut", "coffee"):
        image = Image.fromarray(getattr(data, name)())
        aliased = image.resize((image.width // 3, image.height // 3), Image.Resampling.NEAREST)
        yield f"{name}, blurred", image, image.filter(ImageFilter.GaussianBlur(1.2))
        yield f"{name}, aliased", image, aliased.resize(image.size, Image.Resampling.NEAREST)
        yield f"{name}, a row off", image, ImageChops.offset(image, 0, 1)
        yield f"{name}, inverted", image, ImageChops.invert(image)
        yield f"{name}, 13x11", image.crop((99, 99, 112, 110)), image.crop((98, 99, 111, 110))


def folder_pairs(folder: Path) -> list[Pair]:
    images = [(path.stem, Image.open(path)) for path in sorted(folder.rglob("*.png"))]
    pairs: list[Pair] = [
        (f"{first_name}, {second_name}", first, second)
        for (first_name, first), (second_name, second) in pairwise(images)
        if first.size == second.size and min(first.size) >= 11
    ]
    return pairs[:: max(1, len(pairs) // PAIRS_PER_FOLDER)]


def float_pairs(folders: list[Path]) -> Iterator[tuple[str, Floats, Floats]]:
    bright = (500 * (data.astronaut()[::4, ::4] / 255) ** 6).astype(np.float32)
    images = {"bright": bright, "on black": np.pad(bright[:48, :48], [(24, 24), (24, 24), (0, 0)])}
    for path in sorted(path for folder in folders for path in folder.rglob("*.exr"))[::4]:
        images[path.stem] = OpenEXR.File(str(path)).channels()["RGB"].pixels[::2, ::2]
    random = np.random.default_rng(1)
    for name, image in images.items():
        fireflies = 1e4 * (random.random(image.shape) < 1e-3)
        yield f"{name}, noisy", image, (image * random.gamma(8, 1 / 8, image.shape)).astype("f4")
        yield f"{name}, fireflies", image, (image + fireflies).astype("f4")
        yield f"{name}, a row off", image, np.roll(image, 1, axis=0)
        yield f"{name}, a stop up", image, 2 * image


def plain_scores(first: NDArray[np.float64], second: NDArray[np.float64]) -> Scores:
    ssim = metrics.structural_similarity(
        first,
        second,
        channel_axis=2,
        data_range=1,
        gaussian_weights=True,
        sigma=1.5,
        use_sample_covariance=False,
    )
    scores = {
        "ssim": float(ssim),
        "rmse": float(np.sqrt(metrics.mean_squared_error(first, second))),
    }
    if scores["rmse"] > 0:
        scores["psnr"] = float(metrics.peak_signal_noise_ratio(first, second, data_range=1))
    return scores


def flip(first: NDArray[np.float64], second: NDArray[np.float64], dynamic_range: str) -> float:
    singles = (np.ascontiguousarray(image, np.float32) for image in (first, second))
    # The package's own mean is a running sum in single precision, which drifts by 2e-3 on large
    # images that differ a lot, so take the mean of its map.
    flip_map = flip_evaluator.evaluate(*singles, dynamic_range, applyMagma=False)[0]
    return float(flip_map.mean(dtype=np.float64))


def our_scores(aalab: str, paths: list[str]) -> Scores:
    scores: Scores = json.loads(subprocess.check_output([aalab, "compare", *paths, "--json"]))
    return scores


def of_bytes(aalab: str, folder: str, pair: list[Image.Image]) -> tuple[Scores, Scores]:
    """Our scores, and the peers'."""
    images = [image.convert("RGB") for image in pair]
    paths = [f"{folder}/reference.png", f"{folder}/test.png"]
    for image, path in zip(images, paths, strict=True):
        image.save(path, compress_level=1)
    first, second = (np.asarray(image, np.float64) / 255 for image in images)
    peers = plain_scores(first, second) | {"flip": flip(first, second, "LDR")}
    return our_scores(aalab, paths), peers


def of_floats(aalab: str, folder: str, pair: list[Floats]) -> tuple[Scores, Scores]:
    paths = [f"{folder}/reference.exr", f"{folder}/test.exr"]
    for image, path in zip(pair, paths, strict=True):
        OpenEXR.File({}, {"RGB": np.ascontiguousarray(image)}).write(path)
    first, second = (image.astype(np.float64) for image in pair)
    peers = plain_scores(first, second) | {
        "hdr_flip": flip(first, second, "HDR"),
        "relmse": float(np.mean((second - first) ** 2 / (first**2 + 0.01))),
    }
    return our_scores(aalab, paths), peers


def agree(kind: str, scored: list[tuple[str, Scores, Scores]], tolerances: Scores) -> bool:
    worst = dict.fromkeys(tolerances, 0.0)
    has_failed = False
    for name, ours, peers in scored:
        for metric, expected in peers.items():
            # The errors of floats have no upper bound.
            scale = max(1.0, expected) if metric in ("rmse", "relmse") else 1.0
            gap = abs(ours[metric] - expected) / scale
            worst[metric] = max(worst[metric], gap)
            if not gap <= tolerances[metric]:
                print(f"{name}: {metric} is {ours[metric]}, but the peer gives {expected}")
                has_failed = True
    gaps = ", ".join(f"{metric} {gap:.1e}" for metric, gap in worst.items())
    print(f"Largest gaps over {len(scored)} {kind} pairs: {gaps}")
    return not has_failed


def main() -> int:
    aalab, folders = sys.argv[1], [Path(folder) for folder in sys.argv[2:]]
    pairs = [*photograph_pairs(), *(pair for folder in folders for pair in folder_pairs(folder))]
    with tempfile.TemporaryDirectory() as scratch:
        whole = [(name, *of_bytes(aalab, scratch, pair)) for name, *pair in pairs]
        floats = [(name, *of_floats(aalab, scratch, pair)) for name, *pair in float_pairs(folders)]
    verdicts = [agree("8-bit", whole, TOLERANCES), agree("float", floats, FLOAT_TOLERANCES)]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())

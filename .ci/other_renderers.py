"""Ranks Mitsuba's Cornell box at six counts, and checks the slopes and HDR-FLIP.

Usage: other_renderers.py AALAB FOLDER

The second view stands far back, so that most of its reference is black.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import flip_evaluator
import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

SIDE = 64
COUNTS = (1, 2, 4, 8, 16, 32)
# A few pixels at the light's edge decide the linear RMSE, so one seed gives a ragged curve.
SEEDS = 4
REFERENCE_COUNT = 512
DISTANCES = {"near": 3.9, "far": 9.0}


def render(folder: Path, distance: float) -> dict[str, NDArray[np.float32]]:
    """Writes the EXRs and their table, and gives their pixels by name."""
    description = mi.cornell_box()
    description["sensor"]["film"] |= {"width": SIDE, "height": SIDE}
    description["sensor"]["to_world"] = mi.ScalarTransform4f().look_at(
        origin=[0, 0, distance], target=[0, 0, 0], up=[0, 1, 0]
    )
    scene = mi.load_dict(description)
    pictures, rows = {}, ["file,time"]
    counts = {f"cbox_{count}spp_seed{seed}": count for count in COUNTS for seed in range(SEEDS)}
    for seed, (name, count) in enumerate((counts | {"reference": REFERENCE_COUNT}).items()):
        start = time.process_time()
        image = mi.render(scene, spp=count, seed=seed)
        rows.append(f"{name}.exr,{time.process_time() - start}")
        mi.Bitmap(image).write(str(folder / f"{name}.exr"))
        pictures[name] = np.array(image)
    (folder / "times.csv").write_text("\n".join(rows))
    return pictures


def check(aalab: str, folder: Path, distance: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pictures = render(folder, distance)
    reference, out = pictures["reference"], folder / "report"
    subprocess.check_call(
        [aalab, "rank", "--reference", folder / "reference.exr", folder, "--out", out]
    )
    results = json.loads((out / "results.json").read_text())
    assert sorted(cell["spp"] for cell in results["cells"]) == sorted(COUNTS * SEEDS)

    gap = 0.0
    for cell in results["cells"]:
        picture = pictures[cell["name"]]
        theirs = flip_evaluator.evaluate(reference, picture, "HDR", applyMagma=False)[0]
        gap = max(gap, abs(cell["hdr_flip"] - float(theirs.mean(dtype=np.float64))))
        rmse = np.sqrt(np.mean((picture.astype(np.float64) - reference) ** 2))
        assert abs(cell["rmse"] / rmse - 1) < 1e-6, cell["name"]
    black = np.mean(reference.max(axis=2) == 0)
    print(f"{black:.0%} of the reference is black; HDR-FLIP is within {gap:.1e} of NVIDIA's")
    assert gap < 1e-3

    slopes = {(fit["measure"], fit["against"]): fit["slope"] for fit in results["convergence"]}
    print(f"RMSE falls by {slopes['rmse', 'spp']:.3f}, and relMSE by {slopes['relmse', 'spp']:.3f}")
    assert slopes["rmse", "seconds"] is not None
    assert abs(slopes["relmse", "spp"] + 1) < 0.1
    if distance == DISTANCES["near"]:
        assert abs(slopes["rmse", "spp"] + 0.5) < 0.1
    else:
        assert black > 0.5


if __name__ == "__main__":
    mi.set_variant("scalar_rgb")
    for view, view_distance in DISTANCES.items():
        check(sys.argv[1], Path(sys.argv[2]) / view, view_distance)

"""Grading a first folder of images, when nothing of the course is cached."""

import json
import shutil
import sys
from collections.abc import Iterator

from measure import Bench, Line


def first_folder(bench: Bench) -> Iterator[Line]:
    assert bench.course
    folder, out = bench.scratch / "staff", bench.scratch / "grades"
    folder.mkdir()
    images = list(bench.course.glob("scenefiles/antialias/*_outputs/*.png"))
    for image in images:
        shutil.copy(image, folder)
    options = ("--fresh", "--threads", 1, "--out", out)
    cost = bench.cold("grade", "--course", bench.course, "--images", folder, *options)
    (submission,) = json.loads((out / "grades.json").read_text())["submissions"]
    passes = sum(case["verdict"] == "pass" for case in submission["cases"])
    if passes != len(images):
        sys.exit(f"only {passes} of the course's {len(images)} images were graded and passed")
    work = f"Grading the first folder of {len(images)} images"
    yield Line(work, "the course's own, which all pass", cost.cpu_s, " s", at_most=20)

"""Grading a first folder of images, when nothing of the course is cached."""

import json
import sys
from collections.abc import Iterator

from measure import Bench, Line


def first_folder(bench: Bench) -> Iterator[Line]:
    # The other parts run without this.
    from PIL import Image, ImageFilter

    assert bench.course
    images = list(bench.course.glob("scenefiles/antialias/*_outputs/*.png"))
    # A right image is cheap. For a wrong one, the grader looks for the cause.
    for kind, is_right in [("the course's own", True), ("the same, blurred and darkened", False)]:
        folder, out = bench.scratch / f"right-{is_right}", bench.scratch / "grades"
        folder.mkdir()
        for path in images:
            image = Image.open(path).convert("RGB")
            if not is_right:
                image = image.filter(ImageFilter.GaussianBlur(1.5)).point(lambda level: level * 0.8)
            image.save(folder / path.name)
        command = ("grade", "--course", bench.course, "--images", folder, "--fresh", "--threads", 1)
        cost = bench.cold(*command, "--out", out, status=0 if is_right else 1)
        (submission,) = json.loads((out / "grades.json").read_text())["submissions"]
        wanted = "pass" if is_right else "fail"
        if sum(case["verdict"] == wanted for case in submission["cases"]) != len(images):
            sys.exit(f"not every image has the verdict {wanted}: {kind}")
        work = f"Grading the first folder of {len(images)} images"
        yield Line(work, f"{kind}, which all {wanted}", cost.cpu_s, " s", at_most=20)

"""Measures how well `aalab grade` agrees with the labels of real students' renders.

Usage: student_agreement.py AALAB COURSE CLASS OUT

CLASS holds PROJECT/SUBMISSION/CASE.png and labels.tsv, which is model-labelled.
"""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

# For each fault that the labels name: words of the label, the causes that name it rightly, and
# the criterion that it may cost. A label with none of these words has no known cause.
FAULTS: list[tuple[str, set[str], str]] = [
    ("one row too high|; shift", {"shift"}, ""),
    ("super-sample=false ignored|default 64 spp", {"wrong-sampler"}, ""),
    ("missing shadows|distance test", {"shadows"}, "Shadows"),
    ("footprint restarts", {"mip-level"}, "Mip level"),
    ("object-space normal", {"mip-level"}, "Mip level"),
    ("uv (taken )?from last hit", {"texture-coordinates"}, ""),
    ("truncate", {"wrong-sampler", "no-antialiasing"}, "sampling"),
    ("normals flipped", {"normals"}, ""),
    ("blended wrongly", {"texture-blend"}, "Texture mapping"),
    ("aspect", {"aspect"}, "Camera"),
    ("spot falloff", {"spot-falloff"}, "Spot lights"),
    ("repeats not applied", {"texture-repeats"}, "Texture mapping"),
    ("too few bounces", {"bounces"}, "Reflection"),
    ("directional light treated", {"directional-light"}, "Phong"),
    ("specular lobe", {"specular"}, "Phong"),
    ("^blank image", {"blank"}, "Intersections"),
]


def grade(aalab: str, course: str, project: Path, out: Path) -> list[dict[str, Any]]:
    """The graded submissions of one project."""
    folders = sorted(str(folder) for folder in project.iterdir())
    command = [aalab, "grade", "--course", course, "--rubric", project.name, "--out", str(out)]
    status = subprocess.run([*command, "--images", *folders], check=False).returncode
    if status > 1:
        sys.exit(status)
    submissions: list[dict[str, Any]] = json.loads((out / "grades.json").read_text())["submissions"]
    return submissions


def main(aalab: str, course: str, folder: str, out: str) -> int:
    with (Path(folder) / "labels.tsv").open() as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    graded = {
        (project, submission["name"]): submission
        for project in sorted({label["project"] for label in labels})
        for submission in grade(aalab, course, Path(folder) / project, Path(out) / project)
    }
    agreed, named, faults, unfair = 0, 0, 0, 0
    for key, submission in graded.items():
        own = [label for label in labels if (label["project"], label["submission"]) == key]
        cases = {case["name"]: case for case in submission["cases"]}
        for label in own:
            case = cases[label["case"]]
            agreed += case["verdict"] == label["verdict"]
            if case["verdict"] != label["verdict"]:
                print(f"{key} {case['name']} is labelled {label['verdict']}: {case['message']}")
        due = []
        for words, causes, criterion in FAULTS:
            having = [
                cases[label["case"]]
                for label in own
                if label["verdict"] == "fail" and re.search(words, label["cause"])
            ]
            if having:
                # A fault is named rightly if at least half of the cases that have it say so.
                is_named = 2 * sum(bool(causes & set(case["causes"])) for case in having) >= len(
                    having
                )
                faults, named = faults + 1, named + is_named
                due += [criterion] if criterion else []
                if not is_named:
                    print(f"{key}: not named: {words}")
        for fault in submission["faults"]:
            for charge in fault["charges"]:
                criterion = charge.get("criterion")
                is_lost = criterion and charge["points"] > 0 and fault["cause"] != "missing"
                if is_lost and not any(name in criterion for name in due):
                    print(f"{key}: {criterion} is right, but loses points: {fault['message']}")
                    unfair += 1
    print(f"{agreed} of {len(labels)} verdicts agree; {named} of {faults} faults are named rightly")
    print(f"{unfair} right techniques lose points")

    finished = graded["antialias", "a"]
    samplers = [one for one in finished["criteria"] if "sampling" in one["name"].split()]
    is_fair = 66 <= finished["score"] <= 76 and all(
        one["earned"] == one["points"] for one in samplers
    )
    print(f"antialias/a gets {finished['score']}, and {finished['to_review']} wait for review")
    return int(agreed < 0.95 * len(labels) or named < 0.75 * faults or unfair > 0 or not is_fair)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

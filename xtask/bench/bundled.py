"""The bundled scenes and their patterns, as files that another program can read."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Json

SCENES = Path(__file__).resolve().parents[2] / "scenefiles"


def read(name: str) -> Json:
    document: Json = json.loads((SCENES / f"{name}.json").read_text())
    return document


def write(bench: Bench, name: str, document: Json) -> Path:
    """A scene's textures are found from the folder above its own, which is the scratch folder."""
    path = bench.scratch / "scenes" / f"{name}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def primitives(group: Json) -> Iterator[Json]:
    yield from group.get("primitives", [])
    for child in group.get("templateGroups", []) + group.get("groups", []):
        yield from primitives(child)


def bake(bench: Bench, pattern: Json, name: str) -> Path:
    """Renders a face of a cube head on, with one pixel for each texel."""
    angle = 2 * math.degrees(math.atan(0.5))
    light = {"type": "directional", "color": [1, 1, 1], "direction": [0, 0, -1]}
    face = {
        "globalData": {"ambientCoeff": 0, "diffuseCoeff": 1, "specularCoeff": 0},
        "cameraData": {
            "position": [0, 0, 1.5],
            "look": [0, 0, -1],
            "up": [0, 1, 0],
            "heightAngle": angle,
        },
        "groups": [
            {"lights": [light], "primitives": [{"type": "cube", "texturePattern": pattern}]}
        ],
    }
    path, side = bench.scratch / f"{name}.png", pattern.get("size", 256)
    sampling = ("--size", f"{side}x{side}", "--sampler", "grid", "--spp", 1, "--filter", "nearest")
    bench.aalab("render", write(bench, "face", face), *sampling, "--out", path)
    return path


def texture(bench: Bench, name: str) -> Path:
    """The first pattern of a scene."""
    patterns = (primitive.get("texturePattern") for primitive in primitives(read(name)))
    pattern = next(filter(None, patterns))
    return bake(bench, pattern, f"{pattern['type']}-{pattern['size']}")


def scene(bench: Bench, name: str) -> Path:
    """A copy with an image in place of each pattern."""
    document = read(name)
    for index, primitive in enumerate(primitives(document)):
        if pattern := primitive.pop("texturePattern", None):
            primitive["textureFile"] = bake(bench, pattern, f"{name}-{index}").name
            primitive.setdefault("blend", 1)
    return write(bench, name, document)


def matte_scene(bench: Bench, name: str) -> Path:
    """The same, with no sky, ambient light or highlights."""
    document = json.loads(scene(bench, name).read_text())
    document["globalData"].pop("sky", None)
    for primitive in primitives(document):
        for key in ("ambient", "specular", "shininess", "reflective"):
            primitive.pop(key, None)
    return write(bench, name, document)

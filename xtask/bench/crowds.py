"""Scenes of thousands of analytic shapes, which no bundled scene has."""

import random

from measure import Json

DIRECTIONS = [[-3, 3, -1], [-1, 0.6, -1.5], [2, -3, -2], [-0.5, -1.4, -2.8], [4, -1, -3]]


def lit(groups: list[Json], lights: int, eye: list[float]) -> Json:
    suns = [
        {"type": "directional", "color": [1.6 / lights] * 3, "direction": direction}
        for direction in DIRECTIONS[-lights:]
    ]
    return {
        "globalData": {"ambientCoeff": 0.2, "diffuseCoeff": 0.7, "specularCoeff": 0.4},
        "cameraData": {"position": eye, "focus": [0, 0, 0], "up": [0, 1, 0], "heightAngle": 30},
        "groups": [{"lights": suns}, *groups],
    }


def shiny(shape: str, colour: list[float]) -> list[Json]:
    material = {"ambient": colour, "diffuse": colour, "specular": [1, 1, 1], "shininess": 20}
    return [{"type": shape} | material]


def heap() -> Json:
    """2,000 shapes of every kind that overlap and fill the view, under five lights."""
    between = random.Random(1).uniform
    groups = [
        {
            "translate": [between(-1.5, 1.5), between(-1.1, 1.1), between(-0.5, 0.5)],
            "rotate": [between(-1, 1), between(-1, 1), between(-1, 1), between(0, 360)],
            "scale": [between(0.06, 0.2)] * 3,
            "primitives": shiny(shape, [between(0.1, 1) for _ in range(3)]),
        }
        for shape in ["sphere", "cube", "cylinder", "cone"] * 500
    ]
    return lit(groups, 5, [0, 0, 4])


def sphereflake() -> Json:
    """Seven levels of templates, each a sphere with five of half its size on it: 19,531 in all."""
    turns = [[1, 0, 0, 0], [1, 0, 0, 90], [1, 0, 0, -90], [0, 0, 1, 90], [0, 0, 1, -90]]
    levels: list[Json] = []
    for level in range(7):
        colour = [0.4 + 0.1 * level, 0.7, 1 - 0.1 * level]
        template: Json = {"name": f"level {level}", "primitives": shiny("sphere", colour)}
        if levels:
            below = [{"name": levels[-1]["name"]}]
            bud = {"translate": [0, 0.75, 0], "scale": [0.5] * 3, "groups": below}
            template["groups"] = [{"rotate": turn, "groups": [bud]} for turn in turns]
        levels.append(template)
    whole = {"translate": [0, -0.3, 0], "groups": [{"name": levels[-1]["name"]}]}
    return lit([whole], 3, [2, 1.4, 3.4]) | {"templateGroups": levels}

"""Mitsuba 3 (on Embree) path tracing a scene that `meshes.py` wrote. It prints a line of JSON."""

import json
import sys
import time
from pathlib import Path

import drjit
import mitsuba
import numpy as np


def main(path: Path, width: int, height: int, spp: int, depth: int) -> None:
    ours = json.loads(path.read_text())
    camera, (group,) = ours["cameraData"], ours["groups"]
    (sun,), (mesh,) = group["lights"], group["primitives"]
    mitsuba.set_variant("llvm_ad_rgb")
    drjit.set_thread_count(1)
    diffuse = {"type": "diffuse", "reflectance": {"type": "rgb", "value": mesh["diffuse"]}}
    view = mitsuba.ScalarTransform4f().look_at(camera["position"], camera["focus"], camera["up"])
    start = time.process_time()
    scene = mitsuba.load_dict(
        {
            "type": "scene",
            # Its depth counts segments, and the last surface's link to the light is one.
            "integrator": {"type": "path", "max_depth": depth + 2},
            "mesh": {
                "type": "obj",
                "filename": str(path.with_name(mesh["meshFile"])),
                "face_normals": True,
                "bsdf": {"type": "twosided", "side": diffuse},
            },
            "sun": {
                "type": "directional",
                "direction": sun["direction"],
                "irradiance": sun["color"][0] * np.pi,
            },
            "camera": {
                "type": "perspective",
                "fov": camera["heightAngle"],
                "fov_axis": "y",
                "to_world": view,
                "film": {
                    "type": "hdrfilm",
                    "width": width,
                    "height": height,
                    "rfilter": {"type": "box"},
                },
            },
        }
    )
    load_s = time.process_time() - start
    images, times = [], []
    # The first render also compiles.
    for seed in (0, 1):
        start = time.process_time()
        images.append(mitsuba.render(scene, spp=spp, seed=seed).numpy())
        times.append(time.process_time() - start)
    noise = float(np.sqrt(((images[0] - images[1]) ** 2).mean() / 2))
    mean = float(images[1].mean())
    print(json.dumps({"load_s": load_s, "trace_s": min(times), "mean": mean, "noise": noise}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))

"""Writes glTF models of any size."""

import json
import math
import struct
from pathlib import Path
from typing import Any

from measure import Json

FLOAT, UNSIGNED_INT = 5126, 5125


def torus(triangles: int) -> dict[str, Any]:
    """Its attributes and its indices, by glTF's names."""
    # The other parts run without this.
    import numpy as np

    side = round(math.sqrt(triangles / 2))
    uv = np.stack(np.meshgrid(*[np.linspace(0, 1, side + 1)] * 2), -1).reshape(-1, 2)
    around, across = math.tau * uv.T
    ring = np.stack([np.cos(around), 0 * around, np.sin(around)], 1)
    normals = ring * np.cos(across)[:, None] + np.outer(np.sin(across), [0, 1, 0])
    corner = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    indices = corner + np.array([0, side + 1, 1, 1, side + 1, side + 2])
    return {
        "POSITION": (ring + 0.4 * normals).astype("<f4"),
        "NORMAL": normals.astype("<f4"),
        "TEXCOORD_0": (uv * [6, 2]).astype("<f4"),
        "indices": indices.reshape(-1, 1).astype("<u4"),
    }


def write(path: Path, triangles: int, copies: int, material: Json, image: Path) -> Path:
    """Copies of a torus in a square. The material's texture 0 is the image, beside the model."""
    arrays = torus(triangles)
    data, views, accessors = b"", [], []
    for index, (name, array) in enumerate(arrays.items()):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data += array.tobytes()
        is_indices = name == "indices"
        accessors.append(
            {
                "bufferView": index,
                "componentType": UNSIGNED_INT if is_indices else FLOAT,
                "type": "SCALAR" if is_indices else f"VEC{array.shape[1]}",
                "count": len(array),
                "min": array.min(0).tolist(),
                "max": array.max(0).tolist(),
            }
        )
    attributes = {name: index for index, name in enumerate(arrays)}
    primitive = {"indices": attributes.pop("indices"), "attributes": attributes, "material": 0}
    row = math.ceil(math.sqrt(copies))
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(copies))}],
        "nodes": [
            {"mesh": 0, "translation": [n % row * 3, 0, n // row * 3]} for n in range(copies)
        ],
        "meshes": [{"primitives": [primitive]}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": image.name}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": views,
        "accessors": accessors,
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path

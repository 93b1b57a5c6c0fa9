"""A post-process to start from. `aalab.py` describes all that it can use."""

import numpy as np

import aalab


class GuidedBlur(aalab.Post):
    """Averages the neighbours that show the same surface."""

    id = "PLUGIN-ID"
    # This is tested. Change it as the post-process becomes something else.
    properties = ("denoising",)
    planes = ("colour", "albedo", "normal")
    radius = aalab.Integer(2, 1, 4, "How far it looks, in pixels")

    def apply(self, frame: aalab.Frame) -> aalab.Floats:
        guides = np.dstack([frame.planes["albedo"], frame.planes["normal"]])
        border = [(self.radius, self.radius)] * 2 + [(0, 0)]
        padded = np.pad(np.dstack([frame.colour, guides]), border, mode="edge")
        total = np.zeros((frame.height, frame.width, 3))
        weights = np.zeros((frame.height, frame.width, 1))
        for y, x in np.ndindex(2 * self.radius + 1, 2 * self.radius + 1):
            other = padded[y : y + frame.height, x : x + frame.width]
            weight = np.exp(-100 * np.sum((other[..., 3:] - guides) ** 2, axis=2, keepdims=True))
            total += weight * other[..., :3]
            weights += weight
        return total / weights

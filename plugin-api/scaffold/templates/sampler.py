"""A sampler to start from. `aalab.py` describes all that it can use, adaptive samplers included."""

import math

import numpy as np

import aalab


class Jittered(aalab.Sampler):
    """One random point in each cell of a square grid."""

    id = "PLUGIN-ID"
    # These are tested. Change them as the sampler becomes something else.
    technique = "stratified"
    properties = ("strata", "uniformity")
    jitter = aalab.Number(1.0, 0.0, 1.0, "The share of its cell over which a point may move")

    def __init__(self) -> None:
        self.side = math.isqrt(self.spp - 1) + 1
        self.spp = self.side**2

    def sample(self, samples: aalab.Samples) -> aalab.Floats:
        cell = np.stack([samples.number % self.side, samples.number // self.side], axis=1)
        # Hashing makes a point the same in whatever batch it comes, which a generator would not.
        key = aalab.random_bits(self.seed, samples.pixel_x, samples.pixel_y, samples.number)
        offset = aalab.random(key[:, None], [0, 1])
        points: aalab.Floats = (cell + 0.5 + self.jitter * (offset - 0.5)) / self.side
        return points

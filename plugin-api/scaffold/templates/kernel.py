"""A kernel to start from. `aalab.py` describes all that it can use."""

import numpy as np

import aalab


class Tent(aalab.Kernel):
    """A weight that falls in a straight line to zero."""

    id = "PLUGIN-ID"
    # These are tested. Change them as the kernel becomes something else.
    properties = ("interpolation", "no-overshoot", "partition-of-unity")
    radius = aalab.Number(1.0, 0.5, 4.0, "The distance at which the weight is zero")

    def evaluate(self, x: aalab.Floats) -> aalab.Floats:
        weights: aalab.Floats = np.maximum(1 - np.abs(x) / self.radius, 0)
        return weights

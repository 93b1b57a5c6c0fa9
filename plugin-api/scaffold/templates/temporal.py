"""A temporal method to start from. `aalab.py` describes all that it can use."""

import numpy as np

import aalab


class RunningMean(aalab.Temporal):
    """A running mean of jittered frames."""

    id = "PLUGIN-ID"
    # This is tested. Change it as the method becomes something else.
    properties = ("accumulation",)
    weakness = "It trusts its history, so it ghosts. It reads the nearest pixel, so it drifts."
    planes = ("colour", "motion")
    blend = aalab.Number(0.1, 0.01, 1.0, "The share of a new frame")

    def jitter(self, number: int) -> tuple[float, float]:
        # Eight points of a lattice, one in each narrow row and column.
        return (3 * number % 8 + 0.5) / 8 - 0.5, (number % 8 + 0.5) / 8 - 0.5

    def resolve(
        self, frame: aalab.Frame, moment: aalab.Moment
    ) -> tuple[aalab.Floats, aalab.Floats]:
        if moment.history is None:
            return frame.colour, frame.colour
        row, column = np.indices((frame.height, frame.width)) + 0.5
        x, y = (column + frame.planes["motion"][..., 0], row + frame.planes["motion"][..., 1])
        was_seen = (x >= 0) & (x < frame.width) & (y >= 0) & (y < frame.height)
        old = aalab.Texture(moment.history, ("clamp", "clamp")).fetch(x, y)
        # The first frames have equal shares, or the very first would linger.
        blend = np.where(was_seen, max(self.blend, 1 / (moment.age + 1)), 1)[..., None]
        colour = old * (1 - blend) + frame.colour * blend
        return colour, colour

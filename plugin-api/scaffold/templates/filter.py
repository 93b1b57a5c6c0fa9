"""A texture filter to start from. `aalab.py` describes all that it can use."""

import numpy as np

import aalab


class Bilinear(aalab.Filter):
    """Interpolates between the four nearest texels."""

    id = "PLUGIN-ID"
    # These are tested. Change them as the filter becomes something else.
    technique = "bilinear"
    properties = ("interpolation", "no-overshoot")
    ignores_footprint = True

    def lookup(self, texture: aalab.Texture, at: aalab.Lookups) -> aalab.Floats:
        # Texel centres lie at half-integers.
        x, y = at.u * texture.width - 0.5, at.v * texture.height - 0.5
        left, top = np.floor(x), np.floor(y)
        across, down = (x - left)[:, None], (y - top)[:, None]
        upper = texture.fetch(left, top) * (1 - across) + texture.fetch(left + 1, top) * across
        top += 1
        lower = texture.fetch(left, top) * (1 - across) + texture.fetch(left + 1, top) * across
        colours: aalab.Floats = upper * (1 - down) + lower * down
        return colours

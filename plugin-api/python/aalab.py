"""What a Python plugin of aalab imports. It needs Python 3.9 and NumPy.

aalab supplies this module to each plugin that it runs. A copy, from `aalab header --lang python`,
serves an editor, mypy or a plugin's own tests.

A plugin is a class with an `id`, derived from `Sampler`, `RegionSampler`, `Filter`, `Kernel`,
`Post` or `Temporal`. Its methods take a batch of arrays and return one. A result depends on the
parameters and its own inputs alone: not on the rest of the batch, earlier calls or the clock.

The origin is the top left corner. Pixel or texel (i, j) is centred at (i + 0.5, j + 0.5), and a
picture is indexed [row, column, channel].
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    Floats = NDArray[np.floating[Any]]
    Integers = NDArray[np.integer[Any]]
else:
    Floats = Integers = np.ndarray

Wrap = Literal["repeat", "clamp", "mirror"]
Stage = Literal["radiance", "display"]

FILM = 0
"""The pair of dimensions that is the position within the pixel."""
LENS = 1
TIME = 2
"""Time and wavelength."""
FIRST_BOUNCE = 3
"""From here each bounce takes four pairs: texture, light, scattering, distance and roulette."""
ALL_PAIRS = 0xFFFF_FFFF


class Unsupported(Exception):
    """Raise it for settings that the method has no answer to. The cell is skipped, not failed."""


# ---- Parameters --------------------------------------------------------------------------------

_Value = TypeVar("_Value")


class Parameter(Generic[_Value]):
    """A setting that users give as `id:name=value`.

    Declare it in the class, and read its value from `self`. An underscore in its name is typed as
    a hyphen. aalab checks values before the plugin sees them.
    """

    def __init__(self, default: _Value, summary: str) -> None:
        self.default = default
        self.summary = summary

    def __get__(self, plugin: object, owner: type | None = None) -> _Value:
        # A value that was given lies in the instance, which Python looks at first.
        return self.default


class Number(Parameter[float]):
    """A real number within an inclusive range."""

    def __init__(self, default: float, minimum: float, maximum: float, summary: str = "") -> None:
        super().__init__(default, summary)
        self.minimum, self.maximum = minimum, maximum


class Integer(Parameter[int]):
    """A whole number within an inclusive range."""

    def __init__(self, default: int, minimum: int, maximum: int, summary: str = "") -> None:
        super().__init__(default, summary)
        self.minimum, self.maximum = minimum, maximum


class Choice(Parameter[str]):
    """One of a few words. The first is the default."""

    def __init__(self, choices: Sequence[str], summary: str = "") -> None:
        if isinstance(choices, str) or not choices:
            raise TypeError('a Choice takes a list of words, as in Choice(["a", "b"])')
        super().__init__(choices[0], summary)
        self.choices = choices


class KernelName(Parameter[str]):
    """The id of a kernel plugin, to pass to `Texture.resample`. Only a filter may have one."""

    def __init__(self, default: str, summary: str = "") -> None:
        super().__init__(default, summary)


class File(Parameter[bytes]):
    """The content of a file that the user names. Without one, the plugin's cells are skipped."""

    def __init__(self, summary: str = "") -> None:
        super().__init__(b"", summary)


class Plugin:
    """What all kinds share. `__init__` takes no arguments, and can read the parameters."""

    id: ClassVar[str]
    """Lower-case letters, digits and hyphens. A class without one is only a base for others."""
    summary: ClassVar[str] = ""
    """One line. The default is the first of the class's docstring."""
    technique: ClassVar[str] = ""
    """A known technique to be graded as, such as "trilinear"."""
    properties: ClassVar[Sequence[str]] = ()
    """What the plugin promises of its default settings, and is tested on."""
    source: ClassVar[str] = ""
    """The paper behind the method."""
    weakness: ClassVar[str] = ""
    """What the method is bad at."""


# ---- Samplers ----------------------------------------------------------------------------------


def random_bits(*keys: ArrayLike) -> NDArray[np.uint64]:
    """64 random bits for each combination of whole-number keys, which broadcast together.

    The same keys always give the same bits, so unlike a generator's they do not depend on how
    aalab cuts its work into batches. Give the keys that are single numbers first, for speed.
    """
    # The mixer is that of Steele, Lea and Flood's SplitMix64, on plain integers while it can be.
    state: Any = 0
    for key in keys:
        word = int(key) & _ALL_BITS if isinstance(key, (int, np.integer)) else _words(key)
        if isinstance(state, int) and isinstance(word, int):
            state = ((state ^ word) + _GOLDEN) & _ALL_BITS
            state = (state ^ (state >> 30)) * _FIRST_FACTOR & _ALL_BITS
            state = (state ^ (state >> 27)) * _SECOND_FACTOR & _ALL_BITS
            state ^= state >> 31
        else:
            state = np.asarray(state, np.uint64) ^ np.asarray(word, np.uint64)
            state += _GOLDEN_WORD
            state ^= state >> _BY_30
            state *= _FIRST_WORD
            state ^= state >> _BY_27
            state *= _SECOND_WORD
            state ^= state >> _BY_31
    return np.asarray(state, np.uint64)


def random(*keys: ArrayLike) -> Floats:
    """A number of [0, 1) for each combination of keys, as in `random(seed, pair, x, y, index)`."""
    return (random_bits(*keys) >> _BY_11).astype(np.float64) * 2.0**-53


def _words(key: ArrayLike) -> NDArray[np.uint64]:
    array = np.atleast_1d(key)
    if array.dtype.kind not in "iub":
        raise TypeError(f"a key must hold whole numbers, not {array.dtype}")
    return array.astype(np.uint64)


_ALL_BITS = 2**64 - 1
_GOLDEN, _FIRST_FACTOR, _SECOND_FACTOR = (
    0x9E3779B97F4A7C15,
    0xBF58476D1CE4E5B9,
    0x94D049BB133111EB,
)
_GOLDEN_WORD, _FIRST_WORD, _SECOND_WORD, _BY_11, _BY_27, _BY_30, _BY_31 = (
    np.array(word, np.uint64) for word in (_GOLDEN, _FIRST_FACTOR, _SECOND_FACTOR, 11, 27, 30, 31)
)


class AnySampler(Plugin):
    """The settings of both kinds of sampler, which are set before `__init__` runs."""

    spp: int
    """The samples per pixel asked for. `__init__` may change it, such as to the next square."""
    width: int
    height: int
    seed: int
    """The only source of randomness."""
    frame: int
    """The frame's number in a sequence, and 0 in a still."""


class Samples(NamedTuple):
    """A batch of samples, with one element for each in every array."""

    pair: int
    """The pair of dimensions that is wanted: `FILM`, `LENS` and so on."""
    pixel_x: Integers
    """A wide pixel kernel asks for pixels outside the image."""
    pixel_y: Integers
    number: Integers
    """Which of its pixel's samples it is, below `spp`."""


class Sampler(AnySampler):
    """A function from pixel, sample number and pair of dimensions to a point."""

    pairs: int = 1
    """How many leading pairs are served, up to `ALL_PAIRS`. aalab fills the rest with random
    numbers. Give each pair its own scramble and order."""
    shades_per_primitive: bool = False
    """Shades a surface once in each pixel, as MSAA does."""

    def sample(self, samples: Samples) -> Floats:
        """A point of [0, 1) x [0, 1) for each sample, in an array of shape (n, 2)."""
        raise NotImplementedError


class Region(NamedTuple):
    """A rectangle of pixels."""

    x: int
    y: int
    width: int
    height: int


class Weights(NamedTuple):
    """Each triple adds a share of one sample to one pixel. aalab divides by each pixel's sum."""

    sample: Integers
    """Counts all the positions asked for in the region, from 0."""
    pixel: Integers
    """Row-major within the region."""
    weight: Floats


Rounds = Generator[Floats, Floats, Weights]


class RegionSampler(AnySampler):
    """A scheme that adapts to the samples' colours, or shares samples between pixels."""

    def sample(self, region: Region) -> Rounds:
        """A generator: `colours = yield positions` for each round, and then `return Weights(...)`.

        Positions have shape (n, 2), in pixels from the region's corner and less than 8 outside it.
        Colours have shape (n, 3), from 0 to 1 as a screen would show them. Several regions may be
        under way at once, so keep what you know of one in local variables.
        """
        raise NotImplementedError


# ---- Filters and kernels -----------------------------------------------------------------------

_Resampler = Callable[[int, int, str, str, str], Floats]


class Texture:
    """An image that spans 0 to 1 in u and v, with the rule for what lies beyond its edges."""

    def __init__(
        self,
        texels: Floats,
        wrap: tuple[Wrap, Wrap] = ("repeat", "repeat"),
        resampler: _Resampler | None = None,
    ) -> None:
        self.texels: Floats = np.ascontiguousarray(texels)
        """Of shape (height, width, 4) as aalab gives it: RGBA with straight alpha."""
        self.height: int = self.texels.shape[0]
        self.width: int = self.texels.shape[1]
        self.wrap = wrap
        """Along u and along v."""
        self._resampler = resampler

    def fetch(self, column: ArrayLike, row: ArrayLike) -> Floats:
        """The texels at whole-number places, however far outside, with channels on the last axis."""
        place = wrapped(row, self.height, self.wrap[1]) * self.width
        place = place + wrapped(column, self.width, self.wrap[0])
        flat = self.texels.reshape(self.height * self.width, *self.texels.shape[2:])
        return flat.take(place, axis=0)

    def resample(
        self,
        width: int,
        height: int,
        kernel: str,
        edges: Literal["wrap", "drop"] = "wrap",
        precision: Literal["float", "bytes"] = "float",
    ) -> Texture:
        """This texture at another size, such as a mip level. `kernel` is a `KernelName`'s value."""
        if self._resampler is None:
            raise RuntimeError("only the texture that `prepare` is given can be resampled")
        return Texture(self._resampler(width, height, kernel, edges, precision), self.wrap)


def wrapped(index: ArrayLike, count: int, wrap: Wrap) -> Integers:
    """Brings indices, which may be floats of any size, into `range(count)`."""
    given = np.asarray(index)
    if given.dtype.kind == "f":
        given = np.floor(np.minimum(np.maximum(given, -(2.0**62)), 2.0**62))
    whole: Integers = given.astype(np.int64, copy=False)
    if wrap == "repeat":
        # NumPy divides by a constant several times as fast as it takes the remainder.
        whole = whole - whole // count * count
    elif wrap == "mirror":
        whole = whole % (2 * count)
        whole = np.minimum(whole, 2 * count - 1 - whole)
    else:
        whole = np.minimum(np.maximum(whole, 0), count - 1)
    return whole


class Lookups(NamedTuple):
    """A batch of look-ups, with one element for each in every array. Any value may be huge."""

    u: Floats
    v: Floats
    du_dx: Floats
    """The steps in uv to the next sample on the right (x) and below (y). They may be zero."""
    dv_dx: Floats
    du_dy: Floats
    dv_dy: Floats
    random_x: Floats
    """In [0, 1) if the filter `wants_random`, and otherwise empty."""
    random_y: Floats


class Filter(Plugin):
    """The colour of a texture over a footprint."""

    ignores_footprint: bool = False
    """Saves aalab the work of finding the derivatives, which may then be zero."""
    wants_random: bool = False
    """Each look-up then comes with two random numbers, drawn from the sampler."""

    def prepare(self, texture: Texture) -> Any:
        """Builds what `lookup` needs from one texture, such as a pyramid."""
        return texture

    def lookup(self, prepared: Any, lookups: Lookups, /) -> Floats:
        """A colour for each look-up, in an array of shape (n, 3). A fourth channel is ignored."""
        raise NotImplementedError


class Kernel(Plugin):
    """A weight function of one dimension, for mip levels and pixels. aalab normalises it."""

    if TYPE_CHECKING:
        radius: Any
        """The weight is zero beyond this: above 0, and at most 16. It may be a parameter."""

    def evaluate(self, x: Floats, /) -> Floats:
        """The weight at each signed distance, in output pixels. Some lie beyond the radius."""
        raise NotImplementedError


# ---- Post-processes and temporal methods -------------------------------------------------------


class Frame(NamedTuple):
    """A finished picture, with the planes that the plugin asked for."""

    planes: Mapping[str, Floats]
    """Each has shape (height, width, channels), or (height, width) if it has one channel."""
    width: int
    height: int
    spp: float
    """Camera rays per pixel."""
    is_linear: bool
    """Whether the colour is light, which may exceed 1. Otherwise it is a screen's, with gamma."""
    focal_pixels: float
    """The camera's focal length in pixels. It and the lens come with the depth and motion planes."""
    lens_radius: float
    focus_distance: float

    @property
    def colour(self) -> Floats:
        return self.planes["colour"]


class FramePlugin(Plugin):
    """What post-processes and temporal methods share."""

    stage: Stage = "radiance"
    """The renderer's own values, or with "display" those that a screen shows."""
    planes: Sequence[str] = ("colour",)
    """Any of colour, variance, albedo, normal, depth, view-depth, previous-depth, motion and
    shutter-motion."""


class Post(FramePlugin):
    """A denoiser or an image-space antialiaser."""

    stands_in_for: Sequence[Literal["depth-of-field", "motion-blur"]] = ()
    """The effects that it imitates, which are then left out of the render."""

    def apply(self, frame: Frame, /) -> Floats:
        """The new colour, of shape (height, width, 3). A flat picture stays as it is."""
        raise NotImplementedError


class Moment(NamedTuple):
    """Where a frame stands in its sequence."""

    number: int
    age: int
    """How many frames have gone into the history."""
    jitter: tuple[float, float]
    history: Floats | None
    """What `resolve` returned for the frame before. `None` at the start and after a cut."""


class Temporal(FramePlugin):
    """A method that joins each frame with a history, which aalab keeps for it."""

    history_channels: int = 3
    mip_bias: float = 0.0
    """Texture footprints are multiplied by two to this power."""

    def jitter(self, number: int, /) -> tuple[float, float]:
        """How far to move this frame's pixel grid: from -0.5 to 0.5 pixels, right and down."""
        return 0.0, 0.0

    def resolve(self, frame: Frame, moment: Moment, /) -> tuple[Floats, Floats]:
        """The colour to show, and the next history of shape (height, width, history_channels)."""
        raise NotImplementedError

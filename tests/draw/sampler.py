"""Texture filtering as the Vulkan specification defines it, away from the edges of cube faces."""
from dataclasses import dataclass
from itertools import product

import numpy as np

from draw.scene import FLOATS, Image

BORDER = 1.0  # opaque white
WRAPS = {
    "repeat": lambda i, n: i % n,
    "mirrored_repeat": lambda i, n: np.minimum(i % (2 * n), 2 * n - 1 - i % (2 * n)),
    "clamp_to_edge": lambda i, n: np.clip(i, 0, n - 1),
    "clamp_to_border": lambda i, n: np.where((i >= 0) & (i < n), i, -1),
    "mirror_clamp_to_edge": lambda i, n: np.minimum(np.where(i < 0, -1 - i, i), n - 1),
}
# For each face: the directions of s and of t, and the major axis.
FACES = np.array([[[0, 0, -1], [0, -1, 0], [1, 0, 0]], [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
                  [[1, 0, 0], [0, 0, 1], [0, 1, 0]], [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
                  [[1, 0, 0], [0, -1, 0], [0, 0, 1]], [[-1, 0, 0], [0, -1, 0], [0, 0, -1]]])


@dataclass
class Kind:
    glsl: str
    size: tuple
    layers: int = 1

    @property
    def is_array(self):
        return self.glsl.endswith("Array")

    @property
    def is_cube(self):
        return self.glsl.startswith("Cube")

    def fields(self, format=FLOATS):
        return (f"type {self.glsl.replace('Array', '_array')} format {format} "
                f"size {' '.join(map(str, self.size))} layers {self.layers}")

    def shape(self, level=0):
        """Of the texels, by layer, slice, row and column."""
        return (self.layers, *(max(side >> level, 1) for side in reversed(self.size)))


KINDS = {kind.glsl: kind for kind in (
    Kind("1D", (32,)), Kind("2D", (32, 16)), Kind("3D", (16, 8, 4)), Kind("Cube", (16, 16), 6),
    Kind("1DArray", (16,), 3), Kind("2DArray", (16, 32), 3), Kind("CubeArray", (16, 16), 12))}


class Texture:
    """Noise, so that a wrong texel or level shows. Methods take a row for each look-up."""

    def __init__(self, random, kind, levels=3, channels=4):
        self.kind = kind
        self.levels = [random.random((*kind.shape(level), channels), np.float32)
                       for level in range(levels)]

    def image(self, format=FLOATS):
        return Image(np.concatenate([level.ravel() for level in self.levels]),
                     fields=f"{self.kind.fields(format)} levels {len(self.levels)}")

    def size(self, level):
        return np.array(self.kind.shape(level)[:0:-1])

    def fetch(self, level, layer, texel, wrap="repeat", reference=None):
        texel = WRAPS[wrap](texel, self.size(level))
        values = self.levels[level][(layer, *texel.T[::-1])]
        values = np.where((texel < 0).any(1, keepdims=True), BORDER, values)
        return values if reference is None else 1.0 * (reference[:, None] < values)

    def filter(self, level, layer, at, offset=0, nearest=False, **options):
        position = at * self.size(level) + offset
        if nearest:
            return self.fetch(level, layer, np.floor(position).astype(int), **options)
        first, fraction = np.divmod(position - 0.5, 1)
        return sum(np.where(corner, fraction, 1 - fraction).prod(1, keepdims=True) *
                   self.fetch(level, layer, first.astype(int) + corner, **options)
                   for corner in product((0, 1), repeat=at.shape[1]))

    def sample(self, layer, at, lod, **options):
        lod = np.clip(lod, 0, len(self.levels) - 1) + np.zeros(len(at))
        lod = np.round(lod) if options.get("nearest") else lod
        return sum(np.maximum(1 - abs(lod - level), 0)[:, None] *
                   self.filter(level, layer, at, **options) for level in range(len(self.levels)))

    def gather(self, layer, at, channel=0, offset=0, **options):
        first = np.floor(at * self.size(0) - 0.5).astype(int) + offset
        return np.stack([self.fetch(0, layer, first + corner, **options)[:, channel]
                         for corner in ((0, 1), (1, 1), (1, 0), (0, 0))], 1)

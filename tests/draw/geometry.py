"""What the rasteriser makes of a triangle, in closed form."""
import numpy as np

from draw.scene import FLOATS, SIDE, glsl, vertex_data

Y, X = np.mgrid[:SIDE, :SIDE]
CENTRES = np.stack([X, Y], -1) + 0.5
SAMPLES = {1: np.array([[8, 8]]) / 16, 2: np.array([[12, 12], [4, 4]]) / 16,
           4: np.array([[6, 2], [14, 6], [2, 10], [10, 14]]) / 16,
           8: np.array([[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]]) / 16}
INTERPOLATED = 1e-4  # the tolerance for values of about 1
COLOUR = "layout(location = 0) out vec4 colour;"
DRAW = "draw arrays TRIANGLE_LIST 0 3"


def sample_places(samples):
    return CENTRES[:, :, None] - 0.5 + SAMPLES[samples]


def channels(*planes):
    return np.stack(np.broadcast_arrays(*planes), -1).astype(float)


class Triangle:
    """It has a random vec4 `value` at each corner. Its edges cut through quads and pixels, and pass
    through no sample."""

    def __init__(self, random, covers_all=False, w=(1, 2.5, 1.75)):
        self.corners = np.array([[-1, -2], [22, -1], [-2, 21]] if covers_all else
                                np.array([[11, 19], [499, 109], [145, 491]]) / 64)
        self.z, self.w = np.array([0.25, 0.5, 0.875]), np.array(w)
        self.values = random.random((3, 4), np.float32)
        self.covered = self.covers(CENTRES)

    def sections(self):
        positions = np.c_[2 * self.corners / SIDE - 1, self.z, np.ones(3)] * self.w[:, None]
        return vertex_data((f"0/{FLOATS}", positions), (f"1/{FLOATS}", self.values))

    def weights(self, places=CENTRES, perspective=True):
        linear = np.concatenate([places, np.ones_like(places[..., :1])], -1) @ np.linalg.inv(
            np.c_[self.corners, np.ones(3)])
        return linear / self.w / (linear @ (1 / self.w))[..., None] if perspective else linear

    def value(self, places=CENTRES, perspective=True):
        return self.weights(places, perspective) @ self.values

    def covers(self, places):
        return (self.weights(places, False) > 0).all(-1)

    def paint(self, values, where=True):
        return np.where((self.covered & where)[..., None], values, 0)


def vertex_shader(outputs="layout(location = 0) out vec4 v;", body="v = value;"):
    return glsl("layout(location = 0) in vec4 position; layout(location = 1) in vec4 value;" +
                outputs, "gl_Position = position;" + body)

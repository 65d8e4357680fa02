"""Makes lavapipe's results the reference of a scene, so that Lathe is compared with it directly."""
import tempfile
from pathlib import Path

import numpy as np

import dispatch


def witnessed(make, tolerance=0):
    """The scene keeps its own tolerances. `tolerance` adds to those of floats, and is relative to
    values above 1."""
    made = []

    def make_once(random, wave):
        if made:
            return made[0]
        scene = make(random, wave)
        if not scene.beyond_lavapipe:
            with tempfile.TemporaryDirectory() as folder:
                launch = scene.launch(Path(folder), ())
                _, results = launch.execute(dispatch.PEER, "run", launch.module)
            for slot, buffer in scene.buffers.items():
                if buffer.expected is not None:
                    adopt(buffer, results[slot], tolerance)
        made.append(scene)
        return scene

    return make_once


def adopt(buffer, data, tolerance):
    found = np.frombuffer(data, buffer.initial.dtype).reshape(buffer.initial.shape)
    buffer.expected = np.ma.array(found, mask=np.ma.getmask(buffer.expected))
    if found.dtype.kind == "f":
        buffer.tolerance = buffer.tolerance + tolerance * np.fmax(abs(found), 1)

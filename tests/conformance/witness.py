"""Makes lavapipe's results the reference of a scene, so that Lathe is compared with it directly."""
import tempfile
from pathlib import Path

import numpy as np

import dispatch
from tools import PEER


def on_lavapipe(scene):
    with tempfile.TemporaryDirectory() as folder:
        launch = scene.launch(Path(folder), ())
        _, results = launch.execute(PEER, "run", launch.module)
    return {slot: np.frombuffer(results[slot], buffer.initial.dtype).reshape(buffer.initial.shape)
            for slot, buffer in scene.buffers.items() if buffer.expected is not None}


def adopt_results(scene, tolerance, neighbours):
    others = [on_lavapipe(each) for each in neighbours]
    results = on_lavapipe(scene)
    if results and not any(found.any() for found in results.values()):
        raise dispatch.NoWitness("it leaves nothing but zeros")
    for slot, found in results.items():
        buffer = scene.buffers[slot]
        buffer.expected = np.ma.array(found, mask=np.ma.getmask(buffer.expected))
        if found.dtype.kind == "f":
            spread = np.fmax.reduce([0 * found, *(abs(other[slot] - found) for other in others)])
            buffer.tolerance = buffer.tolerance + spread + tolerance * np.fmax(abs(found), 1)


def witnessed(make, tolerance=0, neighbours=lambda scene: []):
    """The scene keeps its own tolerances. For floats, `tolerance` is added, relative to values
    above 1, and so is the distance to the results of the scenes that `neighbours` makes of it."""
    made = []

    def make_once(random, wave):
        if not made:
            scene = make(random, wave)
            if scene.beyond_lavapipe:
                raise dispatch.NoWitness(scene.beyond_lavapipe)
            adopt_results(scene, tolerance, neighbours(scene))
            made.append(scene)
        return made[0]

    return make_once

"""The targets that tests run on, each in its subgroup sizes."""
from typing import NamedTuple

from tools import LATHE, call


class Machine(NamedTuple):
    target: str
    wave: int

    def __str__(self):
        return f"{self.target} wave{self.wave}"

    @property
    def is_amd(self):
        return self.target.startswith("gfx")

    @property
    def generation(self):
        """AMD's, and 0 for Intel."""
        return int(self.target[len("gfx"):-2]) if self.is_amd else 0

    @property
    def stages(self):
        """Those that the target compiles."""
        return ({"vertex"} if self.target == "hsw" else {"compute"} if self.generation == 9
                else {"compute", "vertex", "fragment"})

    @property
    def flags(self):
        size = {"hsw": [], "tgl": ["--simd", self.wave]}.get(self.target, ["--wave", self.wave])
        return ["-t", self.target, *size]


def subgroup_sizes(target):
    others = (64,) if Machine(target, 64).generation == 9 else (32, 64)
    return {"tgl": (16, 8, 32), "hsw": (1,)}.get(target, others)


def machines_of(*targets):
    """Each in its own subgroup size, and then in any other."""
    return [Machine(target, wave) for target in targets for wave in subgroup_sizes(target)]


GENERATIONS = machines_of("gfx1100", "gfx900", "gfx1030", "gfx1200")
INTEL = machines_of("tgl", "hsw")


def all_targets():
    return [line.split()[0] for line in call(LATHE, "targets").splitlines()]

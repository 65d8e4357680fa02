"""The programs that tests run: Lathe, its peers, and those that make SPIR-V."""
import ctypes
import functools
import os
import shlex
import subprocess
from pathlib import Path

LATHE = Path(os.environ.get("LATHE", "build/lathe")).absolute()
PEER = LATHE.with_name("peer")
HASVK = [LATHE.with_name("hasvk"), "-t", "tgl"]  # `lathe run` with Mesa's code for Haswell
GLSLANG_STAGES = {"vert": 0, "geom": 3, "frag": 4, "comp": 5}
SECONDS = 300


class Failure(Exception):
    pass


def call(*command):
    command = list(map(str, command))
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace",
                              timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(f"no end after {SECONDS} s: {shlex.join(command)}") from None
    if done.returncode:
        raise Failure(f"status {done.returncode}: {(done.stderr or done.stdout).strip()}")
    return done.stdout


@functools.cache
def translator():
    return ctypes.CDLL(str(LATHE.with_name("libtranslator.so")))


@functools.cache
def translate(text, stage, vulkan_minor=2):
    """Return the bytes that glslangValidator makes of GLSL text."""
    made = []
    receive = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)(
        lambda address, size: made.append(ctypes.string_at(address, size)))
    if translator().translate(text.encode(), GLSLANG_STAGES[stage], vulkan_minor, receive):
        return made[0]
    raise Failure(made[0].decode())


def compile_glsl(shader, source):
    """Return the Path of a module. GLSL text is first written to `source`."""
    if not isinstance(shader, str):
        return shader
    source.write_text(shader)
    module = Path(f"{source}.spv")
    module.write_bytes(translate(shader, source.suffix[1:]))
    return module


def in_ssa_form(module):
    """glslang keeps every variable in memory; spirv-opt gives phis and inlined calls."""
    optimised = module.with_suffix(".optimised.spv")
    if not optimised.exists():
        call("spirv-opt", "--skip-validation", "--preserve-bindings", "--preserve-spec-constants",
             "-O", module, "-o", optimised)
    return optimised

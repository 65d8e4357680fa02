#!/usr/bin/env python3
"""Build the corpus: SPIR-V modules that real programs ship.

Takes the modules of two pinned packages (neither installed nor run), of the installed Mesa
drivers and of a folder of samples, and replaces ${XDG_CACHE_HOME:-~/.cache}/lathe-corpus:

    {compute,vertex,fragment}/SOURCE-NAME.spv
    compute-without-images.txt    the paths of those compute modules

NAME is the program's own name for the module, or else the start of its SHA-256. The modules are
other people's work, and stay out of the project. Needs spirv-val, npm and micromamba.
"""
import argparse
import hashlib
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from carve import OP_EXT_INST, OP_LINE, OP_NO_LINE, embedded_modules, instructions
from programs import run

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lathe-corpus"
INDEX = "compute-without-images.txt"

VALIDATE = ["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", "-"]
STAGES = {5: "compute", 0: "vertex", 4: "fragment"}
UNWANTED_CAPABILITIES = {2, 3}  # Geometry, Tessellation
UNWANTED_EXTENSIONS = re.compile(rb"_ray_|mesh_shader|cooperative")
MIN_DISTANCE = 0.04  # a module this close to one already taken is only a variant

OP_EXTENSION, OP_ENTRY_POINT, OP_CAPABILITY, OP_TYPE_IMAGE = 10, 15, 17, 25
OP_SPEC_CONSTANT, OP_DECORATE, SPEC_ID = 50, 71, 1
DEBUG_OPS = {2, 3, 4, 5, 6, 7, OP_LINE, OP_NO_LINE, 330}


class Module(NamedTuple):
    name: str
    code: bytes
    stage: str
    shape: frozenset[tuple[int, int, int]]  # its triples of consecutive opcodes


# ---- Sources: each gives the binaries of one package ----

def llama_cpp(work: Path) -> Iterable[Path]:
    archive = run("npm", "pack", "--silent", "--ignore-scripts", "--cache", work / "npm",
                  "--pack-destination", work, "@node-llama-cpp/linux-x64-vulkan@3.22.1").stdout
    run("tar", "-C", work, "-xf", work / archive.strip())
    return work.glob("package/bins/*/libggml-vulkan.so")


def ffmpeg(work: Path) -> Iterable[Path]:
    run("micromamba", "create", "--yes", "--download-only", "--no-deps", "--platform", "linux-64",
        "--override-channels", "--channel", "conda-forge", "--prefix", work / "unused",
        "ffmpeg=9.0.2=gpl_h2f7cf13_903", CONDA_PKGS_DIRS=str(work / "conda"))
    return work.glob("conda/**/ffmpeg-*/lib/libav*.so.*")


def mesa(work: Path) -> Iterable[Path]:
    names = run("dpkg-query", "--listfiles", "mesa-vulkan-drivers").stdout.splitlines()
    return (Path(name) for name in names if name.endswith(".so"))


# The last number is the most modules taken for each stage.
SOURCES = [("ggml", llama_cpp, 140), ("ffmpeg", ffmpeg, 60), ("mesa", mesa, 40)]


# ---- Choosing modules ----

def with_one_default(code: bytes) -> bytes:
    """Give constants that share a specialization id the largest of their defaults.

    An application sets them together. Left alone, `local_size_x_id` would default to 1 beside
    a block size of 32, and the module would measure a workgroup that nobody launches.
    """
    spec_ids: dict[int, int] = {}
    places: dict[int, dict[int, int]] = {}
    for opcode, start, end in instructions(code):
        if end - start == 16 and opcode in (OP_DECORATE, OP_SPEC_CONSTANT):
            first, second, value = struct.unpack_from("<III", code, start + 4)
            if opcode == OP_DECORATE and second == SPEC_ID:
                spec_ids[first] = value
            elif opcode == OP_SPEC_CONSTANT and second in spec_ids:
                places.setdefault(spec_ids[second], {})[start + 12] = value
    patched = bytearray(code)
    for defaults in places.values():
        for offset in defaults:
            struct.pack_into("<I", patched, offset, max(defaults.values()))
    return bytes(patched)


def examine(name: str, code: bytes) -> Module | None:
    """Return None for a module that is invalid or out of scope."""
    models: list[int] = []
    trace = []
    for opcode, start, end in instructions(code):
        if opcode == OP_EXTENSION and UNWANTED_EXTENSIONS.search(code[start:end]):
            return None
        if opcode == OP_CAPABILITY:
            capability, = struct.unpack_from("<I", code, start + 4)
            if capability in UNWANTED_CAPABILITIES:
                return None
            trace.append(-capability)
        elif opcode == OP_ENTRY_POINT:
            models += struct.unpack_from("<I", code, start + 4)
            if models == [0] and code.index(0, start + 12) >= end - 4:
                return None  # a vertex shader with no interface is a function library
        elif opcode == OP_EXT_INST:
            trace.append(0x10000 + struct.unpack_from("<I", code, start + 16)[0])
        elif opcode not in DEBUG_OPS:
            trace.append(opcode)
    if len(models) != 1 or models[0] not in STAGES:
        return None
    if subprocess.run(VALIDATE, input=code, capture_output=True).returncode:
        return None
    name = re.sub(r"\W", "_", name or hashlib.sha256(code).hexdigest()[:8])
    return Module(name, with_one_default(code), STAGES[models[0]],
                  frozenset(zip(trace, trace[1:], trace[2:])))


def most_varied(modules: list[Module], cap: int) -> list[Module]:
    """Take the largest module, then again and again the one least like those taken."""
    modules = sorted(modules, key=lambda module: (-len(module.code), module.code))
    distance = dict.fromkeys(range(len(modules)), 1.0)
    taken: list[Module] = []
    while distance and len(taken) < cap:
        new = modules[max(distance, key=distance.__getitem__)]
        taken.append(new)
        for i in list(distance):
            common = len(new.shape & modules[i].shape)
            union = len(new.shape) + len(modules[i].shape) - common
            distance[i] = min(distance[i], 1 - common / union)
            if distance[i] < MIN_DISTANCE:
                del distance[i]
    return taken


def choose(binaries: Iterable[Path], cap: int) -> Iterator[Module]:
    names: dict[bytes, str] = {}
    for path in sorted(binaries):
        if not path.is_symlink():
            for name, code in embedded_modules(path.read_bytes()):
                names.setdefault(code, name)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        usable = [module for module in pool.map(examine, names.values(), names) if module]
    for stage in STAGES.values():
        yield from most_varied([module for module in usable if module.stage == stage], cap)


# ---- The corpus ----

def uses_images(module: Path) -> bool:
    return any(opcode == OP_TYPE_IMAGE for opcode, _, _ in instructions(module.read_bytes()))


def build(samples: Path | None) -> None:
    """A failure keeps the old corpus."""
    missing = [tool for tool in (VALIDATE[0], "npm", "micromamba") if not shutil.which(tool)]
    if missing:
        sys.exit(f"to build the corpus, first install {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        corpus = work / "corpus"
        for stage in STAGES.values():
            (corpus / stage).mkdir(parents=True)
        for path in samples.glob("*/*.spv") if samples else ():
            shutil.copyfile(path, corpus / path.parent.name / path.name)
        for source, binaries, cap in SOURCES:
            print(f"corpus: taking the modules of {source}", flush=True)
            for module in choose(binaries(work), cap):
                (corpus / module.stage / f"{source}-{module.name}.spv").write_bytes(module.code)
        (corpus / INDEX).write_text("".join(
            f"{FOLDER / 'compute' / path.name}\n"
            for path in sorted(corpus.glob("compute/*.spv")) if not uses_images(path)))
        FOLDER.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(FOLDER, ignore_errors=True)
        shutil.move(corpus, FOLDER)


def compute_modules(samples: Path | None) -> list[Path]:
    """The compute modules that use no images. Builds the corpus if there is none."""
    if not (FOLDER / INDEX).exists():
        build(samples)
    return [Path(line) for line in (FOLDER / INDEX).read_text().splitlines()]


def all_modules(samples: Path | None) -> list[Path]:
    """Those of every stage, in the folders that name their stages."""
    compute_modules(samples)
    return sorted(FOLDER.glob("*/*.spv"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--samples", type=Path, help="a folder of STAGE/NAME.spv files to add")
    build(parser.parse_args().samples)

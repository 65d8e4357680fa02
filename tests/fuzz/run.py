"""Seeds the fuzz targets from the project's own tests, and runs them one after another."""
import argparse
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import dispatch
from draw import run as draw
from execute import run as execute
from machines import all_targets
from spirv.assembly import assemble
from tools import LATHE, call, compile_glsl

TESTS = Path(__file__).parents[1]
sys.path.append(str(TESTS / "spirv"))
from shapes import SHAPES  # noqa: E402

LONGEST = {"spirv": 16384, "ir": 4096, "script": 4096, "object": 16384, "decoders": 256}
EVERY = 7  # of the executed cases, which are many and alike
INTEL_SETS = {"tgl": b"\xff\0\0\0", "hsw": b"\xff\1\0\0"}


def write_modules(folder, launches):
    for name, shape in SHAPES.items():
        (folder / f"{name}.spv").write_bytes(assemble(shape.text))
    for source in [TESTS / "spirv/everything.comp", *TESTS.glob("spirv/stages/*")]:
        if source.suffix != ".spvasm":
            compile_glsl(source.read_text(), folder / source.name)
    for source in [TESTS / "library/folds.comp", TESTS / "spirv/stages/kills.frag"]:
        for flag in ["-g", "-gVS"]:
            call("glslangValidator", "--target-env", "vulkan1.2", flag, source, "-o",
                 folder / f"{source.name}{flag}.spv")
    cases = execute.cases() | draw.cases() if launches else {}
    for name in list(cases)[::EVERY]:
        dispatch.make_case(name, cases[name], 32).launch(folder / name, ())
    return sorted(folder.rglob("*.spv"))


def outputs(module, target, kind):
    """Nothing, if the target refuses the module."""
    done = subprocess.run([LATHE, "compile", "-t", target, "--emit", kind, "-o", "-", module],
                          capture_output=True)
    return [] if done.returncode else [done.stdout]


def sized(first, second=b""):
    return struct.pack("<I", len(first)) + first + second


def seeds_of_module(number, module, targets):
    index = number // 2 % len(targets)
    if number % 2:
        index = targets.index("hsw" if ".vert" in module.name else "tgl")
    target, words = targets[index], module.read_bytes()
    yield "spirv", words[:8] + bytes([index, number * 37 % 256, number % 3, 0]) + words[12:]
    for text in outputs(module, target, "ir"):
        yield "ir", b";%c:\n" % (128 + number % 2 if number % 3 else 65 + number % 26) + text
    for code in outputs(module, target, "bin"):
        for start in range(0, min(len(code), 1024), 128):
            yield "decoders", (INTEL_SETS.get(target, bytes([index, 1, 0, 0]))
                               + code[start:start + 128])
    if ".frag" in module.name:
        for vertex in module.parent.glob("*.vert.spv"):
            for pair in zip(outputs(vertex, target, "elf"), outputs(module, target, "elf")):
                yield "object", sized(*pair)
    elif ".vert" not in module.name:
        for kernel in outputs(module, target, "elf"):
            yield "object", sized(kernel)


def seeds(folder, launches):
    """Pairs of a fuzz target's name and an input."""
    targets = all_targets()
    for number, module in enumerate(write_modules(folder, launches)):
        yield from seeds_of_module(number, module, targets)
    for path in sorted(TESTS.rglob("*.ir")):
        for number, case in enumerate(re.split(rb"^; CASE.*\n", path.read_bytes(), flags=re.M)):
            yield "ir", b";%02d\n" % (number % 100) + re.sub(rb"(?m)^;.*\n", b"", case)
    for path in sorted([*TESTS.parent.glob("examples/*.vk_shader_test"),
                        *TESTS.rglob("*.vk_shader_test"), *folder.rglob("*.vk_shader_test")]):
        yield "script", re.sub(rb"(?m)(^\[\w+ shader.*\n.{,80})[^[]*", rb"\1\n", path.read_bytes())


def write_seeds(corpus, launches):
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, data) in enumerate(seeds(Path(folder), launches)):
            (corpus / name).mkdir(parents=True, exist_ok=True)
            (corpus / name / f"seed-{number}").write_bytes(data)


def replay(programs, names):
    with tempfile.TemporaryDirectory() as corpus:
        write_seeds(Path(corpus), launches=False)
        return [name for name in names if subprocess.run(
            [programs / f"fuzz_{name}", *Path(corpus, name).iterdir()]).returncode]


def fuzz(programs, names, seconds):
    """What a fuzzer learns stays in its corpus, and what it finds lands beside that."""
    corpus = programs / "corpus"
    if not corpus.exists():
        write_seeds(corpus, launches=True)
    return [name for name in names if subprocess.run(
        [programs / f"fuzz_{name}", f"-max_total_time={seconds}", f"-max_len={LONGEST[name]}",
         "-timeout=60", "-rss_limit_mb=4096", "-print_final_stats=1", "-print_funcs=0",
         f"-close_fd_mask={2 * (name == 'script')}", f"-artifact_prefix={programs / name}-",
         corpus / name]).returncode]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds them")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(LONGEST)}; by default all")
    parser.add_argument("--seconds", type=int, default=900, help="for each")
    parser.add_argument("--replay", action="store_true", help="only run the seeds")
    given = parser.parse_intermixed_args()
    names = given.names or list(LONGEST)
    failed = (replay(given.programs, names) if given.replay
              else fuzz(given.programs, names, given.seconds))
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)

"""Tests the SPIR-V reader: run.py NAME [PROGRAM]... calls test_NAME."""
import array
import os
import pathlib
import re
import subprocess
import sys
import tempfile

from assembly import INVOCATIONS, assemble
from refusals import refusals
from shapes import SHAPES

HERE = pathlib.Path(__file__).parent
STAGES = sorted((HERE / "stages").iterdir())


def lathe(*arguments, target="gfx1100"):
    return subprocess.run([os.environ["LATHE"], arguments[0], "-t", target, "--validate",
                           *arguments[1:]], capture_output=True, text=True, timeout=60)


def written(path, data):
    path.write_bytes(data)
    return path


def compiled(folder, source, version="1.2"):
    path = folder / f"{source.name}.{version}.spv"
    tool = ["spirv-as"] if source.suffix == ".spvasm" else ["glslangValidator", "--quiet"]
    subprocess.run([*tool, "--target-env", f"vulkan{version}", "-o", path, source], check=True)
    return path


def byte_swapped(binary):
    words = array.array("I", binary)
    words.byteswap()
    return words.tobytes()


def run_shape(folder, binary, *options, **choices):
    """Binding 0 takes the results, and word n of binding 1 is 1000 + n."""
    words = written(folder / "words", array.array("I", range(1000, 1064)).tobytes())
    results = folder / "results"
    done = lathe("run", written(folder / "shape.spv", binary), "--groups", "1,1,1", *options,
                 "--buffer", f"0:0={words}", "--buffer", f"0:1={words}",
                 "--output", f"0:0={results}", **choices)
    return done.stderr or list(array.array("I", results.read_bytes()))[:INVOCATIONS]


def test_shapes(folder):
    for name, (text, options, result_of) in SHAPES.items():
        binary = assemble(text)
        if subprocess.run(["spirv-val", "--target-env", "vulkan1.3", "-"], input=binary).returncode:
            yield f"{name} is not valid SPIR-V"
        expected = [result_of(x) for x in range(INVOCATIONS)]
        for found in (run_shape(folder, binary, *options),
                      run_shape(folder, binary, *options, target="tgl"),
                      run_shape(folder, byte_swapped(binary), "-O0", *options)):
            if found != expected:
                yield f"{name}: expected {expected}, found {found}"


def test_stages(folder, filecheck, program):
    for source in STAGES:
        text = subprocess.run([program, "--print", compiled(folder, source)],
                              stdout=subprocess.PIPE, text=True).stdout
        if subprocess.run([filecheck, source], input=text.replace(" divergent", ""),
                          text=True).returncode:
            yield f"{source.name} was read as\n{text}"


def test_aliases(folder, program):
    binary = compiled(folder, HERE / "aliases.comp").read_bytes()
    found = subprocess.run([program], input=binary, stdout=subprocess.PIPE).stdout.decode()
    if found.split() != ["13", "10", "11", "12", "12", "13"]:
        yield f"a load missed a store through another name:\n{found}"


def test_refusals(folder):
    for pattern, binary in refusals():
        done = lathe("compile", "--emit", "none", written(folder / "bad.spv", binary))
        if done.returncode != 1 or not re.search(pattern, done.stderr):
            yield f"expected '{pattern}', found status {done.returncode} and '{done.stderr}'"


def test_mutations(folder, program):
    paths = [written(folder / f"{name}.spv", assemble(shape.text))
             for name, shape in SHAPES.items() if not shape.options]
    paths += [compiled(folder, source, "1.3") for source in (HERE / "everything.comp", *STAGES)]
    if subprocess.run([program, *paths]).returncode:
        yield "a mutant was mishandled"


def main():
    with tempfile.TemporaryDirectory() as folder:
        failures = list(globals()[f"test_{sys.argv[1]}"](pathlib.Path(folder), *sys.argv[2:]))
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()

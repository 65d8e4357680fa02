"""Outside witnesses for Intel code: that its bytes are what Lathe prints, and break no rule.

Mesa's validator and Intel's decoder GED are in no package. The suites' folder may have a program
`tools/peer-intel` that runs them.
"""
import functools
import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path

from conformance import ged
from dispatch import in_parallel, summarise
from machine_code import compile_all
from machines import machines_of
from tools import LATHE, PEER, Failure, call

VERIFY = LATHE.with_name("tests") / "sim/intel_verify"
LISTING = LATHE.with_name("tests") / "isa/haswell_listing"
RANDOM_COUNT = 5000
LIMITS = "invocations, and the limit|bytes of private memory"
TOO_SLOW_FOR_ANV = "solve_tri"  # it does not finish in 30 s


@functools.cache
def find_tools(folder):
    tools = folder / "tools/peer-intel"
    with tempfile.NamedTemporaryFile() as code:
        code.write(bytes([0x7e]).ljust(16, b"\0"))  # Haswell's nop
        code.flush()
        try:
            call(tools, "fields", "hsw", code.name)
        except (Failure, OSError) as failure:
            print(f"Mesa's validator and GED are left out: {failure}", flush=True)
            return None
    return tools


def instructions_in(listing):
    lines = (" ".join(line.partition("//")[0].split()) for line in listing.splitlines())
    return [line for line in lines if line]


def with_distances(lines):
    """In the place of labels."""
    places, placed, place = {}, [], 0
    for line in lines:
        if line.endswith(":"):
            places[line[:-1]] = place
        else:
            placed.append((place, line))
            place += 8 if "Compacted" in line else 16
    return [re.sub(r"\bL\d+\b", lambda label: str(places[label[0]] - place), line)
            for place, line in placed]


def with_sorted_options(line):
    return re.sub(r"{(.*)}", lambda found: f"{{{','.join(sorted(found[1].split(',')))}}}", line)


def compare(listings, theirs, who):
    """`theirs` lists the code of one module after the other."""
    ours = ((file.stem, line) for file in listings
            for line in with_distances(instructions_in(file.read_text())))
    for own, other in itertools.zip_longest(ours, theirs):
        if not own or not other or with_sorted_options(own[1]) != with_sorted_options(other):
            raise Failure(f"{who} reads `{other}` where we have {own}")


def read_with_ged(tools, code):
    return map(ged.listing_line, call(tools, "fields", "hsw", code).splitlines())


def within_limits(modules, settings):
    """SIMD8 has the smallest workgroups, and SIMD32 the least private memory. The target's own
    size must take every module, and so must the compiler's choice."""
    if settings.machine == machines_of(settings.target)[0]:
        call(LATHE, "compile", "-t", settings.target, *settings.options, "--validate", "--emit",
             "none", *modules)
        return modules
    command = [LATHE, "compile", *settings.flags, "--emit", "none", "--stats", "-", *modules]
    rows = subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout
    beyond = {Path(row["file"]) for row in map(json.loads, rows.splitlines())
              if re.search(LIMITS, row.get("error") or "")}
    print(f"{len(beyond)} modules are beyond the limits of {settings.machine}", flush=True)
    return [module for module in modules if module not in beyond]


def check_encodings(modules, settings):
    tools, modules = find_tools(settings.folder), within_limits(modules, settings)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        objects = compile_all(modules, settings, "elf", folder, "--validate")
        listings = compile_all(modules, settings, "asm", folder)
        programs = compile_all(modules, settings, "bin", folder)
        code = folder / "all.bin"
        code.write_bytes(b"".join(file.read_bytes() for file in programs))
        if tools:
            call(tools, "disasm", settings.target, code)
        if settings.target == "tgl":
            compare(listings, instructions_in(call("iga64", "-p=12p1", "-Wnone", "-d", "-n",
                                                   "-Xprint-hex-floats", code)), "iga64")
            call(VERIFY, *programs)
        elif tools:
            compare(listings, read_with_ged(tools, code), "GED")
        for module, zebin in zip(modules, objects):
            if module.parent.name == "compute":
                call("ocloc", "validate", "-file", zebin)


def check_random_haswell(settings):
    """On seeded instructions of every legal form, not only those that the compiler uses."""
    tools = find_tools(settings.folder)
    with tempfile.TemporaryDirectory() as temporary:
        code, listing = Path(temporary, "random.bin"), Path(temporary, "random.s")
        listing.write_text(call(LISTING, code, RANDOM_COUNT))
        try:
            if tools:
                compare([listing], read_with_ged(tools, code), "GED")
        except Failure as failure:
            return summarise("random Haswell code", [(1, [str(failure)])])
    return not tools or summarise("random Haswell code", [(RANDOM_COUNT, [])])


def check_anv_dependencies(modules):
    """The scoreboard checker must pass ANV's code, and miss few of the waits that are taken out of
    it. It cannot notice them all, because some are not needed."""
    with tempfile.TemporaryDirectory() as temporary:
        def dump(module):
            try:
                call("env", f"INTEL_SHADER_BIN_DUMP_PATH={temporary}", PEER, "binary", "tgl", 0,
                     module, Path(temporary, f"{module.stem}.cache"))
            except Failure as failure:
                print(f"left out, ANV fails: {module.name}:", str(failure).splitlines()[-1])

        list(in_parallel(dump, [each for each in modules if TOO_SLOW_FOR_ANV not in each.stem]))
        programs = list(Path(temporary).glob("*.bin"))
        try:
            print(call(VERIFY, "--remove-waits", *programs), end="")
        except Failure as failure:
            return summarise("dependencies in ANV's code", [(1, [str(failure)])])
        return summarise("dependencies in ANV's code", [(len(programs), [])])

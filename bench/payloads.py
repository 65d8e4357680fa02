#!/usr/bin/env python3
"""Count the moves into message payloads in Lathe's code for tgl and in ANV's, at ANV's SIMD width.

One disassembler lists both, and both check buffer bounds. A move counts if it converts no float and
has no modifier, and if a send reads its result before the listing's next write of it. Its source is
a register (a copy) or an immediate (a constant). The script fails if Lathe has more than ANV.
The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import corpus
from programs import LATHE, PEER, PEER_SECONDS, run

KINDS = ["copies", "constants", "all"]
REGISTER_BYTES = 32
TYPE_BYTES = {"b": 1, "w": 2, "hf": 2, "d": 4, "f": 4, "q": 8, "df": 8}
LINE = re.compile(r"(?m)^\s*(?:\(\S+\) )?([a-z][\w.]*)(?: \((\d+)\|M\d+\))?(?=\s)([^{/\n]*)")
REGISTER = re.compile(r"r(\d+)(?:\.(\d+))?(?:<(\d+)[\d,;]*>)?:?u?(\w*)")


class Instruction(NamedTuple):
    opcode: str
    channels: int
    operands: list[str]


def parse(listing: str) -> list[Instruction]:
    """Without the instructions that Mesa does not count."""
    return [Instruction(opcode, int(channels or 1), re.sub(r"\(\S+\)f\d\.\d", "", rest).split())
            for opcode, channels, rest in LINE.findall(listing) if not opcode.endswith("nop")]


def written_bytes(instruction: Instruction) -> range:
    found = REGISTER.fullmatch(instruction.operands[0].removeprefix("(sat)"))
    if not found or not found[3]:
        return range(0)
    size = TYPE_BYTES[found[4]]
    start = int(found[1]) * REGISTER_BYTES + int(found[2] or 0) * size
    return range(start, start + instruction.channels * int(found[3]) * size)


def payload_bytes(operand: str, registers: int) -> range:
    found = REGISTER.fullmatch(operand)
    start = int(found[1]) * REGISTER_BYTES if found else 0
    return range(start, start + registers * REGISTER_BYTES * bool(found))


def kind_of_move(instruction: Instruction) -> str:
    """Empty for anything but a plain move into a register."""
    if instruction.opcode != "mov" or not (result := REGISTER.fullmatch(instruction.operands[0])):
        return ""
    if re.match(r"-?\d", instruction.operands[1]):
        return "constants"
    source = REGISTER.fullmatch(instruction.operands[1])
    is_copy = source and (source[4] == result[4] or "f" not in source[4] + result[4])
    return "copies" if is_copy else ""


def count_moves(code: list[Instruction]) -> Counter[str]:
    writers: dict[int, int] = {}
    constants: dict[str, str] = {}  # the last that went into each part of the address register
    sent: set[int] = set()
    for index, instruction in enumerate(code):
        operands = instruction.operands
        if not operands:
            continue
        if operands[0].startswith("a0") and operands[-1].startswith("0x"):
            constants[operands[0].split("<")[0]] = operands[-1].split(":")[0]
        written = written_bytes(instruction)
        if instruction.opcode.startswith("send"):
            extended, descriptor = (int(constants.get(each, each), 16) for each in operands[3:])
            for place in (*payload_bytes(operands[1], descriptor >> 25 & 15),
                          *payload_bytes(operands[2], extended >> 6 & 31)):
                sent.add(writers.get(place, index))
            written = payload_bytes(operands[0], descriptor >> 20 & 31)
        writers.update(dict.fromkeys(written, index))
    counts = Counter(kind_of_move(code[index]) for index in sent)
    counts["all"] = sum(bool(kind_of_move(instruction)) for instruction in code)
    return counts


def listings(module: Path) -> dict[str, list[Instruction]]:
    """ANV also leaves other widths and stages. Its report tells which is meant."""
    with tempfile.TemporaryDirectory() as folder:
        report = json.loads(run(PEER, "measure", "tgl", 0, 1, module, seconds=PEER_SECONDS,
                                INTEL_SHADER_BIN_DUMP_PATH=folder).stdout)
        dumps = [parse(run(LATHE, "disasm", "-t", "tgl", path).stdout)
                 for path in sorted(Path(folder).iterdir())]
    width, length = int(report["subgroup_size"]), int(report["Instruction Count"])
    theirs = min(dumps, key=lambda code: (code[-1].channels != width, abs(len(code) - length)))
    ours = [LATHE, "compile", "-t", "tgl", "--simd", width, "--emit", "asm", "-o", "-", module]
    return {"ANV": theirs, "Lathe": parse(run(*ours).stdout),
            "Lathe without the pass": parse(run(*ours, "--disable", "coalesce-payloads").stdout)}


def count_in(module: Path) -> dict[str, Counter[str]]:
    try:
        return {name: count_moves(code) for name, code in listings(module).items()}
    except subprocess.TimeoutExpired:
        print(f"left out, ANV does not finish in {PEER_SECONDS} s: {module.name}", flush=True)
        return {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="by default the corpus")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    options = parser.parse_args()
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    modules = options.modules or corpus.all_modules(options.samples)
    with ProcessPoolExecutor() as pool:
        for module, found in zip(modules, pool.map(count_in, modules)):
            for name, counts in found.items():
                totals[module.parent.name, name] += counts
                totals["total", name] += counts
    print("| Stage | Compiler | Copies into payloads | Constants into payloads | All moves |")
    print("|---|---|---|---|---|")
    for (stage, name), counts in sorted(totals.items(), key=lambda row: row[0][0] == "total"):
        print(f"| {stage} | {name} |", *(f"{counts[kind]} |" for kind in KINDS))
    theirs, own = (totals["total", name]["copies"] + totals["total", name]["constants"]
                   for name in ("ANV", "Lathe"))
    sys.exit(f"Lathe has {own} moves into payloads, and ANV {theirs}" if own > theirs else 0)


if __name__ == "__main__":
    main()

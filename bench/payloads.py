#!/usr/bin/env python3
"""Count the moves into message payloads in Lathe's code for tgl and in ANV's, at ANV's SIMD width.

Both listings are brought to one form and counted alike. A move counts if it converts no
float and has no modifier, and if a send reads its result before the listing's next write of it. Its
source is a register (a copy) or an immediate (a constant). The script fails if Lathe has more.
The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import corpus
from compare import LATHE, run_peer

KINDS = ["copies", "constants", "all"]
REGISTER_BYTES = 32
TYPE_BYTES = {"b": 1, "w": 2, "hf": 2, "d": 4, "f": 4, "q": 8, "df": 8}
LINE = re.compile(r"\s*(?:\(.*?\) *)?([a-z][\w.]*) ?\((\d+)[|m\d]*\) +(.*)")
REGISTER = re.compile(r"[gr](\d+)(?:\.(\d+))?(?:<(\d+)[\d,;]*>)?:?u?(\w*)")


class Instruction(NamedTuple):
    opcode: str
    channels: int
    operands: list[str]
    saturates: bool


def parse(listing: str) -> Iterator[Instruction]:
    """Mesa's syntax or iga's."""
    for line in listing.lower().splitlines():
        if found := LINE.match(re.sub(r"\{.*|/\*.*", "", line)):
            operands = re.sub(r"\(sat\)|\(\w\w\)f\d\.\d", "", found[3]).split()
            yield Instruction(found[1].split(".")[0], int(found[2]), operands, "sat" in line)


def written_bytes(instruction: Instruction) -> range:
    found = REGISTER.fullmatch(instruction.operands[0])
    if not found or not found[3]:
        return range(0)
    size = TYPE_BYTES[found[4]]
    start = int(found[1]) * REGISTER_BYTES + int(found[2] or 0) * size
    return range(start, start + instruction.channels * int(found[3]) * size)


def payload_bytes(operand: str, registers: int) -> range:
    found = REGISTER.fullmatch(operand)
    start = int(found[1]) * REGISTER_BYTES if found else 0
    return range(start, start + registers * REGISTER_BYTES * bool(found))


def float_type(operand: str) -> str:
    """Empty for an integer."""
    found = re.search(r"(hf|df|f)$", operand.replace("vf", "f"))
    return found[1] if found else ""


def kind_of_move(instruction: Instruction) -> str:
    """Empty for anything but a plain move."""
    if instruction.opcode != "mov" or instruction.saturates:
        return ""
    result, source = instruction.operands[:2]
    if re.match(r"-?\d", source):
        return "constants"
    converts = float_type(source) != float_type(result)
    return "copies" if REGISTER.fullmatch(source) and not converts else ""


def count_moves(listing: str) -> Counter[str]:
    code = list(parse(listing))
    writers: dict[int, int] = {}
    descriptors: dict[str, str] = defaultdict(str)  # the last constant that went into each of a0
    sent: set[int] = set()

    def descriptor(operand: str) -> int:
        text = descriptors[operand.split("<")[0].removesuffix(".0")] or operand
        return int(re.findall(r"^0x[0-9a-f]+", text.removesuffix("ud"))[0], 16)

    for index, instruction in enumerate(code):
        operands = instruction.operands
        if not operands:
            continue
        if operands[0].startswith("a0") and operands[-1].startswith("0x"):
            descriptors[operands[0].split("<")[0].removesuffix(".0")] = operands[-1]
        written = written_bytes(instruction)
        if instruction.opcode.startswith("send"):
            is_mesa = operands[0].endswith("ud")
            first, second = map(descriptor, operands[3:5] if is_mesa else operands[4:2:-1])
            for place in (*payload_bytes(operands[1], first >> 25 & 15),
                          *payload_bytes(operands[2], second >> 6 & 31)):
                sent.add(writers.get(place, index))
            written = payload_bytes(operands[0], first >> 20 & 31)
        writers.update(dict.fromkeys(written, index))
    counts = Counter(kind_of_move(code[index]) for index in sent)
    counts["all"] = sum(bool(kind_of_move(instruction)) for instruction in code)
    return counts


def printed(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="by default the corpus")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    options = parser.parse_args()
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    modules = options.modules or corpus.all_modules(options.samples)
    for module, report in run_peer("tgl", modules).items():
        ours = [LATHE, "compile", "-t", "tgl", "--simd", report["subgroup_size"], "--emit", "asm",
                "-o", "-", module]
        for name, command in {"ANV": [LATHE.with_name("peer"), "listing", "tgl", module],
                              "Lathe": ours,
                              "Lathe without the pass": [*ours, "--disable", "coalesce-payloads"]
                              }.items():
            counts = count_moves(printed(*command))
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

"""Finds the SPIR-V modules that a binary holds, plain or deflated."""
import re
import struct
import zlib
from collections.abc import Iterator

HEADER = re.compile(rb"\x03\x02\x23\x07\x00[\x00-\x06]\x01\x00.{8}\0{4}\x11\0\x02\0", re.S)
HEADER_BYTES = 20
DEFLATED = re.compile(rb"\x1f\x8b\x08|\x78[\x9c\xda]")  # gzip, zlib
EITHER_WRAPPER = 32 + zlib.MAX_WBITS
LONGEST_STREAM = 1 << 20
SHT_SYMTAB = 2
OP_LINE, OP_EXT_INST, OP_FUNCTION, OP_FUNCTION_END, OP_NO_LINE = 8, 12, 54, 56, 317


def instructions(data: bytes, at: int = HEADER_BYTES) -> Iterator[tuple[int, int, int]]:
    """Yield (opcode, start, end) until the bytes stop looking like instructions."""
    while at + 4 <= len(data):
        opcode, words = struct.unpack_from("<HH", data, at)
        if not words or at + 4 * words > len(data):
            return
        yield opcode, at, at + 4 * words
        at += 4 * words


def carve(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield (offset, code) for each module in data: a header up to its last function."""
    for header in HEADER.finditer(data):
        last, between_functions = None, False
        for opcode, _, end in instructions(data, header.start() + HEADER_BYTES):
            if opcode == OP_FUNCTION_END:
                last, between_functions = end, True
            elif opcode == OP_FUNCTION:
                between_functions = False
            elif between_functions and opcode not in (OP_LINE, OP_NO_LINE, OP_EXT_INST):
                break
        if last:
            yield header.start(), data[header.start():last]


def elf_symbols(data: bytes) -> dict[int, str]:
    """Map file offsets to symbol names; empty unless data is 64-bit ELF with a symbol table."""
    if not data.startswith(b"\x7fELF\x02"):
        return {}
    table, count = struct.unpack_from("<Q12xH", data, 40)
    sections = [struct.unpack_from("<4xI8xQQQI", data, table + 64 * i) for i in range(count)]
    names = {}
    for kind, _, offset, size, link in sections:
        if kind == SHT_SYMTAB:
            for name, section, value in struct.iter_unpack("<I2xHQ8x", data[offset:offset + size]):
                if name and 0 < section < count:
                    _, address, start, _, _ = sections[section]
                    name += sections[link][2]
                    names[value - address + start] = data[name:data.index(0, name)].decode()
    return names


def embedded_modules(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield (name, code); the name is empty where the binary has none."""
    symbols = elf_symbols(data)
    for offset, code in carve(data):
        yield symbols.get(offset, "").removesuffix("_data"), code
    for stream in DEFLATED.finditer(data):
        try:
            inflated = zlib.decompressobj(EITHER_WRAPPER).decompress(
                memoryview(data)[stream.start():stream.start() + LONGEST_STREAM])
        except zlib.error:
            continue
        yield from (("", code) for _, code in carve(inflated))

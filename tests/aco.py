"""Runs a case on our simulator with the code that Mesa's ACO makes for it, as RADV would launch it.

The code and its state come from RADV's pipeline cache, whose layout is that of Mesa 25.0. They go
into a code object unchanged, so no instruction of ours runs or is counted.
"""
import ctypes
import functools
import struct
from ctypes import POINTER, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p

from dispatch import check_buffer
from tools import LATHE, Failure, call

TABLE_ADDRESS = 0xFFFF8000_00001000  # RADV's 32-bit pointers have this high half
PUSH_BYTES, LDS_GRANULE = 256, 512
RAW_BUFFER = {"gfx900": 0x00027FAC, "gfx1030": 0x31016FAC, "gfx1100": 0x30016FAC,
              "gfx1200": 0x30016FAC}
OP_DECORATE, BINDING, DESCRIPTOR_SET = 71, 33, 34
FLAT_SCRATCH_INIT, WAVE32 = 1 << 5, 1 << 10

OBJECT = """
.globl main, main.kd
.protected main
.p2align 8
main: .incbin "{code}"
.rodata
.p2align 6
main.kd: .long {lds}, {scratch}, 0, 0
.quad main - main.kd
.long 0, 0, 0, 0, 0, {rsrc3}, {rsrc1}, {rsrc2}, {properties}, 0
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{.name: main, .symbol: main.kd, .wavefront_size: {wave}, .sgpr_count: {sgprs},
   .vgpr_count: {vgprs}, .max_flat_workgroup_size: 1024, .kernarg_segment_size: 0,
   .kernarg_segment_align: 4, .group_segment_fixed_size: {lds},
   .private_segment_fixed_size: {scratch}}}
.end_amdgpu_metadata
"""


def cached_objects(cache):
    """Each has a type, two sizes, a key, and its data at a multiple of 8."""
    count, = struct.unpack_from("<I", cache, 32)
    at = 36
    for _ in range(count):
        key_size, size = struct.unpack_from("<2I", cache, at + 4)
        start = -(-(at + 12 + key_size) // 8) * 8
        at = start + size
        yield cache[start:at]


class Binary:
    """The largest object of a pipeline cache, a radv_shader_binary_legacy."""

    def __init__(self, cache):
        data = max(cached_objects(cache), key=len, default=b"")
        if len(data) < 1200 or struct.unpack_from("<I", data, 1168) != (len(data),):
            raise Failure("RADV's pipeline cache does not have the layout of Mesa 25.0")
        self.sgprs, self.vgprs = struct.unpack_from("<2I", data, 4)
        self.pixel_inputs = struct.unpack_from("<2I", data, 28)
        self.wave_scratch, self.rsrc1, self.rsrc2, self.rsrc3 = struct.unpack_from("<4I", data, 40)
        self.pushed_words, = struct.unpack_from("<Q", data, 56)
        # Each place is a first register, or -1, and a count.
        places = list(struct.iter_unpack("bB", data[80:196]))
        self.set_places, (_, self.push_place, self.word_place, *others) = places[:32], places[32:]
        self.other_places = [place for place in others if place[1]]
        self.workgroup_size = struct.unpack_from("<3I", data, 820)
        code_size, = struct.unpack_from("<I", data, 1176)
        self.code = data[1200:1200 + code_size]


class DriverState(ctypes.Structure):
    _fields_ = [("registers", POINTER(c_uint32)), ("register_count", c_size_t),
                ("tables", c_char_p), ("table_size", c_size_t), ("table_address", c_uint64)]


OnReached = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class Dispatch(ctypes.Structure):
    _fields_ = [("object", c_char_p), ("object_size", c_size_t), ("kernel", c_char_p),
                ("groups", c_uint32 * 3), ("workgroup_size", c_uint32 * 3),
                ("arguments", c_void_p), ("argument_size", c_size_t), ("max_steps", c_uint64),
                ("driver", POINTER(DriverState)), ("on_reached", OnReached), ("user", c_void_p)]


class Statistics(ctypes.Structure):
    _fields_ = [("waves", c_uint64), ("executed_instructions", c_uint64), ("cycles", c_uint64)]


@functools.cache
def library():
    loaded = ctypes.CDLL(LATHE.with_name("liblathe_sim.so"))
    for name, result, *arguments in [("create", c_void_p), ("destroy", None, c_void_p),
                                     ("map", c_uint64, c_void_p, c_void_p, c_size_t),
                                     ("run", ctypes.c_bool, c_void_p, c_void_p, c_void_p),
                                     ("draw", ctypes.c_bool, c_void_p, c_void_p, c_void_p),
                                     ("error", c_char_p, c_void_p)]:
        function = getattr(loaded, f"lathe_simulator_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


def compile_with_aco(launch, settings):
    module, cache = launch.module, launch.folder / "aco.cache"
    if launch.case.constants:
        module = launch.folder / "specialized.spv"
        values = " ".join(f"{number}:{str(value).lower()}"
                          for number, value in launch.case.constants.items())
        call("spirv-opt", "--skip-validation", "--set-spec-const-default-value", values,
             launch.module, "-o", module)
    call(LATHE.with_name("peer"), "binary", settings.target, settings.wave, module, cache)
    return Binary(cache.read_bytes())


def sets_up_scratch(target):
    return target in ("gfx900", "gfx1030")


def link(text, system, target, folder):
    source, unlinked, linked = (folder / f"aco.{suffix}" for suffix in ("s", "o", "co"))
    source.write_text(text)
    call("llvm-mc-22", f"-triple=amdgcn-amd-{system}", f"-mcpu={target}", "-filetype=obj", source,
         "-o", unlinked)
    call("ld.lld-22", "-shared", unlinked, "-o", linked)
    return linked.read_bytes()


def wrap(binary, settings, folder):
    """Before gfx11, RADV's first two registers are what the runtime calls flat scratch init."""
    (folder / "aco.code").write_bytes(binary.code)
    text = OBJECT.format(
        code=folder / "aco.code", lds=(binary.rsrc2 >> 15 & 0x1FF) * LDS_GRANULE,
        scratch=binary.wave_scratch // settings.wave, rsrc1=binary.rsrc1, rsrc2=binary.rsrc2,
        rsrc3=binary.rsrc3, properties=FLAT_SCRATCH_INIT * sets_up_scratch(settings.target)
        | WAVE32 * (settings.wave == 32),
        wave=settings.wave, sgprs=binary.sgprs, vgprs=min(binary.vgprs, 256))
    return link(text, "amdhsa", settings.target, folder)


def declared_bindings(module):
    """The sorted (set, binding) pairs, all of which have a place in the peer's layout."""
    words, at = memoryview(module.read_bytes()).cast("I"), 5
    values = {DESCRIPTOR_SET: {}, BINDING: {}}
    while at < len(words):
        if words[at] == 4 << 16 | OP_DECORATE and words[at + 2] in values:
            values[words[at + 2]][words[at + 1]] = words[at + 3]
        at += words[at] >> 16
    return sorted({(values[DESCRIPTOR_SET][variable], binding)
                   for variable, binding in values[BINDING].items()})


def build_tables(launch, target, mappings):
    """Return push constants, group counts and descriptor sets in a row, and each set's offset."""
    tables = bytearray(launch.case.push.ljust(PUSH_BYTES, b"\0"))
    tables += struct.pack("<4I", *launch.case.groups, 0)
    for slot, (address, _) in mappings.items():
        if ":" not in slot:
            struct.pack_into("<Q", tables, int(slot), address)
    offsets = {}
    for number, binding in declared_bindings(launch.module):
        offsets.setdefault(number, len(tables))
        elements = {int(slot.partition(".")[2] or 0): mapping for slot, mapping in mappings.items()
                    if slot.partition(".")[0] == f"{number}:{binding}"}
        for element in range(max(elements, default=0) + 1):
            tables += struct.pack("<QII", *elements.get(element, (0, 0)), RAW_BUFFER[target])
    return bytes(tables), offsets


def user_registers(binary, groups, tables, offsets):
    registers = [0] * (binary.rsrc2 >> 1 & 31)

    def fill(place, values):
        first, count = place
        registers[first:first + count] = values[:count]

    low = TABLE_ADDRESS & 0xFFFFFFFF
    for number, offset in offsets.items():
        fill(binary.set_places[number], [low + offset])
    fill(binary.push_place, [low])
    fill(binary.word_place, [word for i, word in enumerate(struct.unpack_from("<64I", tables))
                             if binary.pushed_words >> i & 1])
    for place in binary.other_places:  # the group counts, or on gfx9 their address
        fill(place, groups if place[1] == 3 else [low + PUSH_BYTES, TABLE_ADDRESS >> 32])
    return registers


def dispatch_on(simulator, launch, settings, memories):
    binary, reached = compile_with_aco(launch, settings), []
    code = wrap(binary, settings, launch.folder)
    mappings = {slot: (library().lathe_simulator_map(simulator, memory, len(memory)), len(memory))
                for slot, memory in memories.items()}
    tables, offsets = build_tables(launch, settings.target, mappings)
    registers = user_registers(binary, launch.case.groups, tables, offsets)
    registers = registers[2 * sets_up_scratch(settings.target):]
    driver = DriverState((c_uint32 * len(registers))(*registers), len(registers), tables,
                         len(tables), TABLE_ADDRESS)
    dispatch = Dispatch(object=code, object_size=len(code), groups=tuple(launch.case.groups),
                        workgroup_size=binary.workgroup_size, driver=ctypes.pointer(driver),
                        on_reached=OnReached(lambda _, text: reached.append(text.decode())))
    statistics = Statistics()
    if not library().lathe_simulator_run(simulator, ctypes.byref(dispatch),
                                         ctypes.byref(statistics)):
        raise Failure(library().lathe_simulator_error(simulator).decode())
    return {name: getattr(statistics, name) for name, _ in statistics._fields_} | {
        "reached": reached}


def simulate(launch, settings):
    """Check the results, and return the statistics with the text of each instruction that ran."""
    buffers = launch.case.buffers
    memories = {slot: ctypes.create_string_buffer(buffer.initial.tobytes(),
                                                  -(-buffer.initial.nbytes // 4) * 4)
                for slot, buffer in buffers.items()}
    simulator = library().lathe_simulator_create()
    try:
        statistics = dispatch_on(simulator, launch, settings, memories)
    finally:
        library().lathe_simulator_destroy(simulator)
    for slot, buffer in buffers.items():
        check_buffer(slot, buffer, memories[slot].raw[:buffer.initial.nbytes])
    return statistics

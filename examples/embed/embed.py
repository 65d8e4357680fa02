#!/usr/bin/env python3
"""embed.c in Python, with nothing but ctypes:  embed.py [TARGET] <scale.spv"""
import ctypes
import sys
from ctypes import (POINTER, Structure, byref, c_bool, c_char, c_char_p, c_float, c_size_t,
                    c_uint32, c_uint64, c_void_p)
from typing import Any


class Options(Structure):
    """Zero is the default of the fields that follow."""
    _fields_ = [("target", c_char_p), ("rest", c_uint64 * 31)]


class Kernel(Structure):
    _fields_ = [("name", c_char_p), ("workgroup_size", c_uint32 * 3), ("bindings", c_void_p),
                ("binding_count", c_size_t), ("push_offset", c_uint32), ("push_size", c_uint32),
                ("argument_size", c_uint32)]


class Result(Structure):
    """The library owns it, so its start is enough."""
    _fields_ = [("status", c_uint32), ("error", c_char_p), ("stage_known", c_bool),
                ("stage", c_uint32), ("output", c_void_p), ("output_size", c_size_t),
                ("kernel", Kernel)]


class Resource(Structure):
    _fields_ = [("set", c_uint32), ("binding", c_uint32), ("element", c_uint32),
                ("size", c_uint32), ("address", c_uint64), ("descriptor", c_void_p)]


class Arguments(Structure):
    _fields_ = [("resources", POINTER(Resource)), ("resource_count", c_size_t),
                ("push", POINTER(c_float)), ("push_size", c_size_t), ("error", c_char * 128)]


class Dispatch(Structure):
    _fields_ = [("object", c_void_p), ("object_size", c_size_t), ("kernel", c_char_p),
                ("groups", c_uint32 * 3), ("workgroup_size", c_uint32 * 3),
                ("arguments", c_void_p), ("argument_size", c_size_t), ("rest", c_uint64 * 12)]


def call(function: Any, returns: Any, *arguments: Any) -> Any:
    function.restype = returns
    return function(*arguments)


def main() -> None:
    lathe, sim = ctypes.CDLL("liblathe.so.1"), ctypes.CDLL("liblathe_sim.so.1")
    compiler = c_void_p(call(lathe.lathe_compiler_create, c_void_p))
    device = c_void_p(call(sim.lathe_simulator_create, c_void_p))

    spirv = sys.stdin.buffer.read()
    options = Options(sys.argv[1].encode() if sys.argv[1:] else b"gfx1100")
    compiled = call(lathe.lathe_compile, POINTER(Result), compiler, spirv, c_size_t(len(spirv)),
                    byref(options)).contents
    if compiled.status:
        sys.exit(compiled.error.decode())

    values, factor = (c_float * 100)(*range(100)), c_float(1.5)
    size = ctypes.sizeof(values)
    address = call(sim.lathe_simulator_map, c_uint64, device, values, c_size_t(size))
    given = Arguments(ctypes.pointer(Resource(binding=0, size=size, address=address)), 1,
                      ctypes.pointer(factor), ctypes.sizeof(factor))
    packed = ctypes.create_string_buffer(compiled.kernel.argument_size)
    if not call(lathe.lathe_pack_arguments, c_bool, byref(compiled.kernel), byref(given), packed):
        sys.exit(given.error.decode())

    groups = -(-len(values) // compiled.kernel.workgroup_size[0])
    dispatch = Dispatch(compiled.output, compiled.output_size, groups=(groups, 1, 1),
                        arguments=ctypes.addressof(packed), argument_size=len(packed))
    if not call(sim.lathe_simulator_run, c_bool, device, byref(dispatch), None):
        sys.exit(call(sim.lathe_simulator_error, c_char_p, device).decode())
    print(f"{compiled.output_size} bytes made {values[99]:g} of 99")

    call(sim.lathe_simulator_destroy, None, device)
    call(lathe.lathe_compiler_destroy, None, compiler)


if __name__ == "__main__":
    main()

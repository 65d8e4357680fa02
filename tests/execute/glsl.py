"""Builds cases from GLSL fragments and numpy arrays."""
import textwrap
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dispatch import Buffer, Case, output

EXTENSIONS = """
    EXT_shader_explicit_arithmetic_types EXT_shader_8bit_storage EXT_shader_16bit_storage
    EXT_scalar_block_layout EXT_buffer_reference2 EXT_buffer_reference_uvec2
    EXT_nonuniform_qualifier EXT_control_flow_attributes EXT_spirv_intrinsics
    EXT_shader_atomic_int64 EXT_shader_atomic_float EXT_shader_atomic_float2
    KHR_memory_scope_semantics KHR_shader_subgroup_vote KHR_shader_subgroup_ballot
    KHR_shader_subgroup_arithmetic KHR_shader_subgroup_clustered KHR_shader_subgroup_shuffle
    KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_quad
    EXT_shader_subgroup_extended_types_int8 EXT_shader_subgroup_extended_types_int16
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_float16
""".split()
HEADER = "#version 460\n" + "".join(f"#extension GL_{name} : require\n" for name in EXTENSIONS)

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
FLOATS = ["float16", "float32", "float64"]


def type_name(dtype, components=1):
    dtype = np.dtype(dtype)
    return f"{dtype}_t" if components == 1 else f"{dtype.kind}{8 * dtype.itemsize}vec{components}"


def random_integers(rng, dtype, shape):
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def kernel(body, arrays, size=64, declarations="", buffers=None, **fields):
    """A case whose main function is `body`, in which `i` is the global invocation's x.

    Each of `arrays`, an input or a Buffer, becomes a flat array of that name in set 0. The
    `declarations` cover any other `buffers`.
    """
    text, slots = HEADER, {}
    for binding, (name, array) in enumerate(arrays.items()):
        buffer = slots[f"0:{binding}"] = array if isinstance(array, Buffer) else Buffer(array)
        access = "readonly " if buffer.expected is None else ""
        text += (f"layout(binding = {binding}) {access}buffer Buffer{binding} "
                 f"{{ {type_name(buffer.initial.dtype)} {name}[]; }};\n")
    if size:
        text += f"layout(local_size_x = {size}) in;\n"
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    text += (f"{textwrap.dedent(declarations)}\n"
             f"void main()\n{{\n    uint i = gl_GlobalInvocationID.x;\n{body}\n}}\n")
    return Case(text, slots | (buffers or {}), **fields)


class Row(NamedTuple):
    """An expression, and its value for each element of the inputs."""
    text: str
    expected: np.ndarray
    tolerance: object = 0
    dtype: object = None  # if not that of `expected`


def store_rows(rows, count, components=1):
    """Return statements that store each row at element `i`, and their outputs, one per type."""
    by_type, statements = defaultdict(list), []
    for row in (Row(*row) for row in rows):
        dtype = np.dtype(row.dtype or (np.uint32
                                       if row.expected.dtype == bool else row.expected.dtype))
        start = count * len(by_type[dtype])
        by_type[dtype].append(row)
        stores = " ".join(f"out_{dtype}[{start + c} + {components} * i] = value.{'xyzw'[c]};"
                          for c in range(components))
        name = type_name(dtype, components)
        statements.append(f"{{ {name} value = {name}({row.text}); {stores} }}")
    return "\n".join(statements), {
        f"out_{dtype}": output(
            np.ma.stack([row.expected if dtype.kind == "f" else row.expected.astype(dtype)
                         for row in group]), dtype,
            np.stack([np.broadcast_to(row.tolerance, count) for row in group]),
            [row.text for row in group])
        for dtype, group in by_type.items()}


# Whether the operands differ between lanes decides which unit computes with them.
SHAPES = ["lanes", "uniform"]


def table(rows, inputs, shape, components=1, **fields):
    """A case that evaluates each row for each element of the named inputs."""
    count = len(next(iter(inputs.values())))
    loads = "".join(
        f"{type_name(array.dtype, components)} {name} = {type_name(array.dtype, components)}("
        + ", ".join(f"in_{name}[{components} * i + {c}]" for c in range(components)) + ");\n"
        for name, array in inputs.items())
    stores, outputs = store_rows(rows, count, components)
    arrays = {f"in_{name}": array for name, array in inputs.items()} | outputs
    if shape == "uniform":
        return kernel(f"i = gl_WorkGroupID.x;\n{loads}{stores}", arrays, 2,
                      groups=(count // components, 1, 1), **fields)
    return kernel(loads + stores, arrays, count // components, **fields)

"""Valid modules that glslang does not write, each with the result of invocation x."""
import math
import struct
from collections import namedtuple

from assembly import module

Shape = namedtuple("Shape", "text options result_of")
SHAPES = {}


def shape(name, expected, body, options=(), **parts):
    SHAPES[name] = Shape(module(body, **parts), options, expected)


def bits_of(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


# ---- Control flow ----

shape("phis_swap_at_once", lambda x: 12 if x % 2 == 0 else 21, """
    OpBranch %loop
    %loop = OpLabel
    %a = OpPhi %uint %u1 %entry %b %loop;  %b = OpPhi %uint %u2 %entry %a %loop
    %i = OpPhi %uint %u0 %entry %next %loop
    %next = OpIAdd %uint %i %u1;  %again = OpULessThan %bool %i %x
    OpLoopMerge %done %loop None;  OpBranchConditional %again %loop %done
    %done = OpLabel
    %tens = OpIMul %uint %a %u10;  %sum = OpIAdd %uint %tens %b;  OpStore %out %sum""")

shape("merge_laid_out_before_the_arms", lambda x: x * 3 if x < 7 else x + 100, """
    %low = OpULessThan %bool %x %u7
    OpSelectionMerge %merge DontFlatten;  OpBranchConditional %low %then %else
    %merge = OpLabel;  %value = OpPhi %uint %far %else %near %then
    OpStore %out %value;  OpBranch %last
    %else = OpLabel;  %far = OpIAdd %uint %x %u100;  OpBranch %merge
    %then = OpLabel;  %near = OpIMul %uint %x %u3;  OpBranch %merge
    %last = OpLabel""")

shape("early_branch_to_a_selections_merge", lambda x: 1 if x >= 20 else 2 if x < 5 else x * x, """
    %low = OpULessThan %bool %x %u20
    OpSelectionMerge %merge None;  OpBranchConditional %low %then %merge
    %then = OpLabel;  %lowest = OpULessThan %bool %x %u5
    OpBranchConditional %lowest %merge %rest
    %rest = OpLabel;  %square = OpIMul %uint %x %x;  OpBranch %merge
    %merge = OpLabel;  %value = OpPhi %uint %u1 %entry %u2 %then %square %rest
    OpStore %out %value""")

shape("value_from_the_breaking_arm", lambda x: (x // 3 + 1) * 3 * 7, """
    OpBranch %loop
    %loop = OpLabel;  %i = OpPhi %uint %u0 %entry %next %latch
    OpLoopMerge %done %latch None;  OpBranch %test
    %test = OpLabel;  %past = OpUGreaterThan %bool %i %x
    OpSelectionMerge %stay None;  OpBranchConditional %past %leave %stay
    %leave = OpLabel;  %found = OpIMul %uint %i %u7;  OpBranch %done
    %stay = OpLabel;  OpBranch %latch
    %latch = OpLabel;  %next = OpIAdd %uint %i %u3;  OpBranch %loop
    %done = OpLabel;  OpStore %out %found""")

shape("header_branches_to_its_latch", lambda x: sum(i for i in range(x + 1) if i % 2), """
    OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %uint %u0 %entry %next %latch;  %sum = OpPhi %uint %u0 %entry %total %latch
    %bit = OpBitwiseAnd %uint %i %u1;  %odd = OpINotEqual %bool %bit %u0
    OpLoopMerge %done %latch None;  OpBranchConditional %odd %add %latch
    %add = OpLabel;  %more = OpIAdd %uint %sum %i;  OpBranch %latch
    %latch = OpLabel;  %total = OpPhi %uint %sum %loop %more %add
    %next = OpIAdd %uint %i %u1;  %stop = OpUGreaterThan %bool %next %x
    OpBranchConditional %stop %done %loop
    %done = OpLabel;  OpStore %out %total""")

shape("returns_merged_into_a_switch", lambda x: 9 if x < 7 else x + 1, """
    OpSelectionMerge %end None;  OpSwitch %u0 %body
    %body = OpLabel;  %low = OpULessThan %bool %x %u7
    OpSelectionMerge %never None;  OpBranchConditional %low %early %late
    %early = OpLabel;  OpBranch %end
    %late = OpLabel;  %next = OpIAdd %uint %x %u1;  OpBranch %end
    %never = OpLabel;  OpUnreachable
    %end = OpLabel;  %value = OpPhi %uint %u9 %early %next %late;  OpStore %out %value""")

shape("default_amid_fallthrough", lambda x: {1: 111, 2: 100, 9: 100, 3: 7}.get(x, 110), """
    OpSelectionMerge %merge None;  OpSwitch %x %default 3 %alone 1 %first 2 %last 9 %last
    %first = OpLabel;  OpBranch %default
    %default = OpLabel;  %a = OpPhi %uint %u0 %entry %u1 %first
    %b = OpIAdd %uint %a %u10;  OpBranch %last
    %last = OpLabel;  %c = OpPhi %uint %u0 %entry %b %default
    %d = OpIAdd %uint %c %u100;  OpBranch %merge
    %alone = OpLabel;  OpBranch %merge
    %merge = OpLabel;  %value = OpPhi %uint %d %last %u7 %alone;  OpStore %out %value""")

shape("wide_selector", lambda x: {1: 5, 3: 6}.get(x, 7), """
    %pair = OpCompositeConstruct %uint2 %u2 %x;  %wide = OpBitcast %ulong %pair
    OpSelectionMerge %merge None;  OpSwitch %wide %merge 0x100000002 %one 0x300000002 %three
    %one = OpLabel;  OpBranch %merge
    %three = OpLabel;  OpBranch %merge
    %merge = OpLabel;  %value = OpPhi %uint %u5 %one %u6 %three %u7 %entry;  OpStore %out %value""",
      capabilities="Int64", declarations="%ulong = OpTypeInt 64 0")

shape("many_cases", lambda x: 3 * x if x < 24 else 99,
      "OpSelectionMerge %merge None;  OpSwitch %x %merge "
      + " ".join(f"{n} %case{n}" for n in range(24))
      + "".join(f"; %case{n} = OpLabel;  OpBranch %merge" for n in range(24))
      + "; %merge = OpLabel;  %value = OpPhi %uint %u99 %entry "
      + " ".join(f"%u{3 * n} %case{n}" for n in range(24)) + "; OpStore %out %value")

shape("callee_writes_in_a_loop", lambda x: 5 + 2 * (x + 1) + 100 * (x + 1), """
    OpBranch %loop
    %loop = OpLabel;  %seen = OpLoad %uint %count
    %nothing = OpFunctionCall %void %bump %local;  %again = OpULessThan %bool %seen %x
    OpLoopMerge %done %loop None;  OpBranchConditional %again %loop %done
    %done = OpLabel;  %a = OpLoad %uint %local;  %b = OpLoad %uint %count
    %hundreds = OpIMul %uint %b %u100;  %sum = OpIAdd %uint %a %hundreds;  OpStore %out %sum""",
      variables="%local = OpVariable %local_pointer Function %u5", declarations="""
    %Bump = OpTypeFunction %void %local_pointer;  %private_pointer = OpTypePointer Private %uint
    %count = OpVariable %private_pointer Private %u0""", functions="""
    %bump = OpFunction %void None %Bump;  %target = OpFunctionParameter %local_pointer
    %start = OpLabel;  %alias = OpCopyObject %local_pointer %target
    %old = OpLoad %uint %alias;  %new = OpIAdd %uint %old %u2;  OpStore %alias %new
    %calls = OpLoad %uint %count;  %more = OpIAdd %uint %calls %u1;  OpStore %count %more
    OpReturn;  OpFunctionEnd""")

# ---- Memory ----

ARRAY = """%Array = OpTypeArray %uint %u8;  %array_pointer = OpTypePointer Function %Array
    %primes = OpConstantComposite %Array %u2 %u3 %u5 %u7 %u11 %u13 %u17 %u19;"""
PRIMES = [2, 3, 5, 7, 11, 13, 17, 19]

shape("table_from_an_initializer", lambda x: PRIMES[x % 8] * 13, """
    %i = OpBitwiseAnd %uint %x %u7
    %chosen = OpAccessChain %local_pointer %table %i;  %a = OpLoad %uint %chosen
    %fixed = OpInBoundsAccessChain %local_pointer %table %u5;  %b = OpLoad %uint %fixed
    %product = OpIMul %uint %a %b;  OpStore %out %product""",
      declarations=ARRAY, variables="%table = OpVariable %array_pointer Function %primes")

shape("copied_array_is_changed", lambda x: 99 if x % 8 == 3 else PRIMES[x % 8], """
    OpCopyMemory %copy %table
    %fixed = OpAccessChain %local_pointer %copy %u3;  OpStore %fixed %u99
    %i = OpBitwiseAnd %uint %x %u7
    %chosen = OpAccessChain %local_pointer %copy %i;  %a = OpLoad %uint %chosen
    OpStore %out %a""",
      declarations=ARRAY, variables="""%table = OpVariable %array_pointer Function %primes
    %copy = OpVariable %array_pointer Function""")

shape("shared_memory_starts_as_zero", lambda x: x, """
    %i = OpIMul %uint %x %u3;  %cell = OpAccessChain %cell_pointer %shared %i
    %a = OpLoad %uint %cell;  %sum = OpIAdd %uint %a %x;  OpStore %out %sum""", declarations="""
    %Cells = OpTypeArray %uint %u94;  %zeros = OpConstantNull %Cells
    %cells_pointer = OpTypePointer Workgroup %Cells;  %cell_pointer = OpTypePointer Workgroup %uint
    %shared = OpVariable %cells_pointer Workgroup %zeros""")

shape("shared_blocks_alias", lambda x: (x + 1) % 32 * 5, """
    %mine = OpAccessChain %cell_pointer %whole %u0 %x;  %a = OpIMul %uint %x %u5;  OpStore %mine %a
    %after = OpIAdd %uint %x %u32;  %again = OpAccessChain %cell_pointer %whole %u0 %after
    OpStore %again %a;  OpControlBarrier %u2 %u2 %u264
    %next = OpAccessChain %cell_pointer %shifted %u0 %x;  %b = OpLoad %uint %next
    OpStore %out %b""", capabilities="WorkgroupMemoryExplicitLayoutKHR",
      extension="SPV_KHR_workgroup_memory_explicit_layout", decorations="""
    OpDecorate %Cells ArrayStride 4;  OpDecorate %Whole Block;  OpDecorate %Shifted Block
    OpMemberDecorate %Whole 0 Offset 0;  OpMemberDecorate %Shifted 0 Offset 4
    OpDecorate %whole Aliased;  OpDecorate %shifted Aliased""", declarations="""
    %Cells = OpTypeArray %uint %u64;  %Whole = OpTypeStruct %Cells;  %Shifted = OpTypeStruct %Cells
    %whole_pointer = OpTypePointer Workgroup %Whole;  %cell_pointer = OpTypePointer Workgroup %uint
    %shifted_pointer = OpTypePointer Workgroup %Shifted
    %whole = OpVariable %whole_pointer Workgroup
    %shifted = OpVariable %shifted_pointer Workgroup""")

shape("variable_pointers", lambda x: (1000 + x + 1 if x < 16 else 77) + 10000 * (x >= 16), """
    %high = OpUGreaterThanEqual %bool %x %u16
    %theirs = OpAccessChain %word_pointer %inputs %u0 %x
    %next = OpPtrAccessChain %word_pointer %theirs %u1;  OpStore %out %u77
    %chosen = OpSelect %word_pointer %high %out %next;  %a = OpLoad %uint %chosen
    %same = OpPtrEqual %bool %chosen %out;  %b = OpSelect %uint %same %u10000 %u0
    %sum = OpIAdd %uint %a %b;  OpStore %out %sum""", capabilities="VariablePointers",
      decorations="OpDecorate %word_pointer ArrayStride 4")

shape("null_pointer_that_is_never_reached", lambda x: x, """
    %input = OpAccessChain %word_pointer %inputs %u0 %x
    %a = OpLoad %uint %input;  %never = OpIEqual %bool %a %u7
    OpSelectionMerge %merge None;  OpBranchConditional %never %then %merge
    %then = OpLabel;  OpStore %null %u5;  OpBranch %merge
    %merge = OpLabel;  OpStore %out %x""", capabilities="VariablePointers",
      declarations="%null = OpConstantNull %word_pointer")

shape("decoration_groups", lambda x: 1000 + x + 2, """
    %cell = OpAccessChain %word_pointer %alias %u0 %x;  %a = OpLoad %uint %cell
    OpStore %out %a""",
      decorations="""OpDecorate %place DescriptorSet 0;  OpDecorate %place Binding 1
    %place = OpDecorationGroup;  OpGroupDecorate %place %alias;  OpDecorate %Late Block
    OpDecorate %late Offset 8;  %late = OpDecorationGroup;  OpGroupMemberDecorate %late %Late 0""",
      declarations="""%Late = OpTypeStruct %words
    %late_pointer = OpTypePointer StorageBuffer %Late
    %alias = OpVariable %late_pointer StorageBuffer""")

shape("atomics_that_count", lambda x: (100 + 1 - x - 1 - 1) + 1000 * (101 - x), """
    OpAtomicStore %out %u1 %u68 %u100
    %a = OpAtomicIIncrement %uint %out %u1 %u72;  %b = OpAtomicISub %uint %out %u1 %u0 %x
    %c = OpAtomicIDecrement %uint %out %u1 %u0;  %d = OpAtomicIDecrement %uint %out %u1 %u0
    %e = OpAtomicLoad %uint %out %u1 %u66
    %f = OpIMul %uint %c %u1000;  %sum = OpIAdd %uint %e %f;  OpStore %out %sum""")

# ---- Values ----

shape("struct_through_phi_and_select", lambda x: x if x < 4 else 8 if x < 9 else 0, """
    %pair = OpCompositeInsert %Pair %x %nothing 1 1;  %lowest = OpULessThan %bool %x %u4
    %other = OpCompositeInsert %Pair %u8 %pair 1 1;  %picked = OpSelect %Pair %lowest %pair %other
    %low = OpULessThan %bool %x %u9
    OpSelectionMerge %merge None;  OpBranchConditional %low %then %merge
    %then = OpLabel;  OpBranch %merge
    %merge = OpLabel;  %whole = OpPhi %Pair %picked %then %nothing %entry
    %twin = OpCopyLogical %Twin %whole;  %a = OpCompositeExtract %uint %twin 1 1
    OpStore %out %a""",
      declarations="""%Pair = OpTypeStruct %bool %uint2;  %Twin = OpTypeStruct %bool %uint2
    %nothing = OpConstantNull %Pair""")

shape("signed_remainders", lambda x: (100 * ((x - 16) % -5) - (abs(x - 16) % 5) * (x < 16)
                                      + (x - 16) % 5 * (x >= 16)) % 2**32, """
    %a = OpISub %uint %x %u16;  %divisor = OpSNegate %uint %u5
    %modulo = OpSMod %uint %a %divisor;  %remainder = OpSRem %uint %a %divisor
    %b = OpIMul %uint %modulo %u100;  %sum = OpIAdd %uint %b %remainder;  OpStore %out %sum""")

shape("quantized_floats", lambda x: bits_of(2.0**(x - 16) if x >= 2 else 0), """
    %exponent = OpISub %uint %x %u16;  %a = OpExtInst %float %glsl Ldexp %nearly_one %exponent
    %b = OpQuantizeToF16 %float %a;  %c = OpBitcast %uint %b;  OpStore %out %c""",
      declarations="%nearly_one = OpConstant %float 1.0001")

shape("rounding_mode_of_a_store", lambda x: 0x3c00 + x, """
    %a = OpIMul %uint %x %u8192;  %b = OpIAdd %uint %a %u1065361407;  %c = OpBitcast %float %b
    OpStore %out %u0;  %narrow = OpFConvert %half %c;  %twice = OpIMul %uint %x %u2
    %cell = OpAccessChain %half_pointer %halves %u0 %twice;  OpStore %cell %narrow""",
      capabilities="StorageBuffer16BitAccess", decorations="""
    OpDecorate %narrow FPRoundingMode RTZ;  OpDecorate %Row ArrayStride 2;  OpDecorate %Halves Block
    OpMemberDecorate %Halves 0 Offset 0;  OpDecorate %halves Aliased;  OpDecorate %results Aliased
    OpDecorate %halves DescriptorSet 0;  OpDecorate %halves Binding 0""", declarations="""
    %half = OpTypeFloat 16;  %Row = OpTypeRuntimeArray %half;  %Halves = OpTypeStruct %Row
    %halves_pointer = OpTypePointer StorageBuffer %Halves
    %half_pointer = OpTypePointer StorageBuffer %half
    %halves = OpVariable %halves_pointer StorageBuffer""")

shape("saturating_dot_products", lambda x: min(2**31 - 1, 2**31 - 3000 + 255 * x - 2), """
    %bytes = OpBitwiseOr %uint %x %u65280
    %a = OpSUDotAccSat %uint %bytes %u767 %u2147480648 PackedVectorFormat4x8Bit
    OpStore %out %a""",
      capabilities="DotProduct DotProductInput4x8BitPacked")

shape("dot_product_of_words", lambda x: min(2**32 - 1, 2**32 - 500 + x * x + 9), """
    %pair = OpCompositeConstruct %uint2 %x %u3
    %a = OpUDotAccSat %uint %pair %pair %u4294966796;  OpStore %out %a""",
      capabilities="DotProduct DotProductInputAll")

shape("rotation_in_clusters", lambda x: x // 8 * 8 + (x + 3) % 8,
      "%a = OpGroupNonUniformRotateKHR %uint %u3 %x %u3 %u8;  OpStore %out %a",
      capabilities="GroupNonUniformRotateKHR", extension="SPV_KHR_subgroup_rotate")

shape("specialized_expressions", lambda x: 32 * 6 + x, """
    %a = OpIAdd %uint %product %x;  OpStore %out %a""",
      modes="OpExecutionModeId %main LocalSizeId %size %u1 %u1",
      decorations="OpDecorate %half SpecId 3", declarations="""
    %half = OpSpecConstant %uint 16;  %size = OpSpecConstantOp %uint IAdd %half %half
    %pair = OpSpecConstantComposite %uint2 %u6 %size
    %swapped = OpSpecConstantOp %uint2 VectorShuffle %pair %pair 1 2
    %six = OpSpecConstantOp %uint CompositeExtract %swapped 1
    %product = OpSpecConstantOp %uint IMul %six %size""")

# Each invocation checks one function at an extreme, to within a thousandth.
INFINITY = "0x1p128"
EXTREMES = [
    ("Tanh", [INFINITY], 1), ("Tanh", ["-100"], -1), ("Atan", ["-" + INFINITY], -math.pi / 2),
    ("Atan2", [INFINITY, "-" + INFINITY], 0.75 * math.pi), ("Atan2", ["0", "-1"], math.pi),
    ("Atan2", ["-0x1p126", "0x1p127"], math.atan(-0.5)), ("Atan2", ["1", "0"], math.pi / 2),
    ("Atan", ["1e-20"], 1e-20), ("Asin", ["-1"], -math.pi / 2), ("Asin", ["1e-20"], 1e-20),
    ("Acos", ["-1"], math.pi), ("Acos", ["0x0.fffffp0"], math.acos(1 - 2**-20)),
    ("Cosh", ["-89"], math.cosh(89)), ("Asinh", ["-1e30"], math.asinh(-1e30)),
    ("Acosh", ["1e30"], math.acosh(1e30)), ("Exp", ["-" + INFINITY], 0),
]


def extreme(n, function, arguments, _):
    """The arguments pass through a select, which keeps the function from being folded."""
    operands = [f"%in{n}_{k}" for k in range(len(arguments))]
    return (f"%mine{n} = OpIEqual %bool %x %u{n};"
            + "".join(f"{name} = OpSelect %float %mine{n} {name}_value %real;" for name in operands)
            + f"""%found{n} = OpExtInst %float %glsl {function} {' '.join(operands)}
    %error{n} = OpExtInst %float %glsl Distance %found{n} %wanted{n}
    %close{n} = OpFOrdLessThanEqual %bool %error{n} %margin{n}
    %good{n} = OpLogicalAnd %bool %mine{n} %close{n}
    %score{n + 1} = OpSelect %uint %good{n} %u1 %score{n};""")


def extreme_constants(n, _, arguments, wanted):
    values = {f"%in{n}_{k}_value": text for k, text in enumerate(arguments)}
    values |= {f"%wanted{n}": wanted, f"%margin{n}": abs(wanted) / 1000}
    return "".join(f"{name} = OpConstant %float {value};" for name, value in values.items())


shape("functions_at_extremes", lambda x: int(x < len(EXTREMES)),
      "%real = OpConvertUToF %float %x;  %score0 = OpCopyObject %uint %u0;"
      + "".join(extreme(n, *row) for n, row in enumerate(EXTREMES))
      + f"OpStore %out %score{len(EXTREMES)}",
      declarations="".join(extreme_constants(n, *row) for n, row in enumerate(EXTREMES)))

# ---- Options ----

shape("chosen_entry_point", lambda x: 8, "OpStore %out %u8", options=["--entry", "main"],
      modes="""OpEntryPoint Vertex %other "main";  OpEntryPoint GLCompute %other "other"
    OpExecutionMode %main LocalSize 32 1 1""",
      decorations="OpDecorate %size BuiltIn WorkgroupSize", declarations="""
    %uint3 = OpTypeVector %uint 3;  %size = OpConstantComposite %uint3 %u32 %u1 %u1""",
      functions="%other = OpFunction %void None %Main;  %start = OpLabel;  OpReturn; OpFunctionEnd")

shape("specializations", lambda x: (bits_of(3.0) - 2) if x == 0 else 2**32 - 2, """
    %first = OpIEqual %bool %x %u0;  %adds = OpLogicalAnd %bool %first %flag
    %bits = OpBitcast %uint %real;  %a = OpSelect %uint %adds %bits %u0
    %sum = OpIAdd %uint %a %number;  OpStore %out %sum""",
      options=["--spec", "1=1", "--spec", "2=3", "--spec", "3=-2"],
      decorations="""OpDecorate %flag SpecId 1;  OpDecorate %real SpecId 2
    OpDecorate %number SpecId 3""", declarations="""
    %flag = OpSpecConstantFalse %bool;  %real = OpSpecConstant %float 1
    %number = OpSpecConstant %uint 7""")

"""Modules that must be refused, each with a pattern for the message."""
import struct

from assembly import assemble, drawing, module

LOW = "%low = OpULessThan %bool %x %u7;"


def nested_selections(depth):
    opening = (f"OpSelectionMerge %m{n} None; OpBranchConditional %low %t{n} %m{n};"
               f"%t{n} = OpLabel;" for n in range(depth))
    closing = (f"OpBranch %m{n}; %m{n} = OpLabel;" for n in reversed(range(depth)))
    return module(LOW + "".join(opening) + "".join(closing))


def call_tree(depth, fan_out, leaf=""):
    def function(n):
        count = fan_out if n < depth else 0
        calls = (f"%r{n}_{k} = OpFunctionCall %void %f{n + 1};" for k in range(count))
        return (f"%f{n} = OpFunction %void None %Main; %l{n} = OpLabel;"
                f"{''.join(calls) or leaf} OpReturn; OpFunctionEnd;")
    return module("%r = OpFunctionCall %void %f0",
                  functions="".join(map(function, range(depth + 1))))


def nested_types(depth, declaration):
    types = (f"%T{n + 1} = {declaration.replace('%T', f'%T{n}')};" for n in range(depth))
    return module(f"%a = OpUndef %T{depth}", declarations="%T0 = OpTypeStruct;" + "".join(types))


def with_variable(storage, length):
    variable = f"%big = OpVariable %big_pointer {storage}"
    return module("%cell = OpAccessChain %cell_pointer %big %x;  OpStore %cell %x",
                  declarations=f"""
        %Big = OpTypeArray %uint %u{length};  %big_pointer = OpTypePointer {storage} %Big
        %cell_pointer = OpTypePointer {storage} %uint;  {variable}""")


def with_port(storage, type_name, decorations, body, **parts):
    return drawing(body, decorations="".join(f"OpDecorate %port {text};" for text in decorations),
                   declarations=f"""%pointer = OpTypePointer {storage} {type_name}
        %port = OpVariable %pointer {storage}""", **parts)


def with_image(shape, body, **parts):
    return drawing("%image = OpLoad %Image %variable;  %sampler = OpUndef %Sampler;"
                   "%both = OpSampledImage %Both %image %sampler;" + body,
                   decorations="OpDecorate %variable Binding 0", declarations=f"""
        %Image = OpTypeImage %float {shape} Unknown;  %Sampler = OpTypeSampler
        %Both = OpTypeSampledImage %Image;  %pointer = OpTypePointer UniformConstant %Image
        %variable = OpVariable %pointer UniformConstant""", **parts)


SAMPLE = "%a = OpImageSampleImplicitLod %float4 %both %ones"
READ = "%a = OpLoad %float4 %port"
WRITE = "OpStore %port %ones"

ASSEMBLY = [
    (r"OpKill has no place in a compute shader \(OpKill", module("OpKill;  %on = OpLabel")),
    ("OpDPdx has no place in a vertex", drawing("%a = OpDPdx %float %one", stage="Vertex")),
    ("a push constant of 4 bytes is not aligned", module(
        "%a = OpLoad %Push %push", decorations="OpMemberDecorate %Push 0 Offset 3",
        declarations="""%Push = OpTypeStruct %uint;  %pointer = OpTypePointer PushConstant %Push
            %push = OpVariable %pointer PushConstant""")),
    ("has no Location", with_port("Input", "%float4", [], READ)),
    ("does not fit at component 1",
     with_port("Input", "%float4", ["Location 0", "Component 1"], READ)),
    ("goes past location 31", with_port("Input", "%float4", ["Location 32"], READ)),
    ("goes past location 7", with_port("Output", "%float4", ["Location 8"], WRITE)),
    ("goes past location 0", with_port("Output", "%float4", ["Location 1", "Index 1"], WRITE)),
    ("FragDepth has the wrong type", with_port("Output", "%float4", ["BuiltIn FragDepth"], WRITE)),
    (r"Position is not supported as an output of this stage \(OpVariable",
     with_port("Output", "%float4", ["BuiltIn Position"], WRITE)),
    ("FragCoord is not supported as an input",
     with_port("Input", "%float4", ["BuiltIn FragCoord"], READ, stage="Vertex")),
    ("only a fragment shader has derivatives", with_image("2D 0 0 0 1", SAMPLE, stage="Vertex")),
    ("if it is explicit, and only then", with_image("2D 0 0 0 1", SAMPLE + " Lod %one")),
    ("is not an image that can be sampled", with_image("2D 0 0 1 1", SAMPLE)),
    ("dimension 3D cannot be arrayed", with_image("3D 0 1 0 1", SAMPLE)),
    ("is not a vector of 2 floats",
     with_image("2D 0 0 0 1", "%a = OpImageSampleImplicitLod %float4 %both %one")),
    ("is not a storage image", with_image("1D 0 0 0 1", "OpImageWrite %image %zero %ones")),
    ("is not a sampled image", with_image("2D 0 0 0 1", SAMPLE.replace("%both", "%image"))),
    ("it lacks an operand", with_image("2D 0 0 1 1", "%a = OpImageFetch %float4 %image %zeros")),


    (r"capability CooperativeMatrixNV is not supported \(OpCapability at word 7\)",
     module(capabilities="CooperativeMatrixNV")),
    ("capability 6022 is not supported", module(capabilities="!6022")),
    ("the Geometry stage is not supported", module(stage="Geometry")),
    ("addressing model Physical64 is not", module(model="Physical64 OpenCL")),
    ("execution mode Xfb is not", module(modes="OpExecutionMode %main Xfb")),
    ("several entry points", module(modes='OpEntryPoint GLCompute %main "other"')),
    (r"OpEmitVertex is not supported here \(OpEmitVertex at word \d+\)", module("OpEmitVertex")),
    (r"opcode 9999 is not supported", module("OpNop; !0x0001270f")),
    ("instruction set 'OpenCL.std' is not",
     module("%a = OpExtInst %uint %set clz %x", imports='%set = OpExtInstImport "OpenCL.std"')),
    ("a sampler has no Binding", module("%a = OpLoad %Image %image", declarations="""
        %Image = OpTypeImage %float 2D 0 0 0 2 R32f
        %pointer = OpTypePointer UniformConstant %Image
        %image = OpVariable %pointer UniformConstant""")),

    ("workgroup size is missing", module(modes="")),
    ("is not defined before its use", module("%a = OpIAdd %uint %a %x")),
    ("is defined twice", module("%x = OpIAdd %uint %u1 %u2")),
    ("is not a scalar 32-bit float", module("%a = OpFAdd %float %x %x")),
    ("is not a vector of 2 32-bit integers", module("%a = OpIAdd %uint2 %x %x")),
    ("is not a type", module("%a = OpIAdd %x %x %x")),
    ("is not a pointer", module("%a = OpLoad %uint %x")),
    ("does not fit its use", module("%a = OpLoad %float %out")),
    ("too few operands", module("OpNop; !0x00040080 %uint %a %x")),
    ("index 2 is out of range",
     module("%a = OpUndef %uint2;  %b = OpCompositeExtract %uint %a 2")),
    ("no member 1", module("%a = OpAccessChain %word_pointer %results %u1 %x")),
    ("store goes to read-only memory", module("OpStore %index %x")),
    ("has a length of 0", module(declarations="%Empty = OpTypeArray %uint %u0")),
    ("does not fit its use", module("%a = OpCopyObject %uint2 %cycle", declarations="""
        %cycle = OpConstantComposite %uint2 %cycle %cycle""")),
    ("lacks an Offset", module(
        "%a = OpAccessChain %word_pointer %bare %u0", decorations="OpDecorate %bare Binding 1",
        declarations="""%Bare = OpTypeStruct %uint;  %pointer = OpTypePointer StorageBuffer %Bare
        %bare = OpVariable %pointer StorageBuffer""")),

    (r"recursion: function \d+ is called from within itself \(OpFunctionCall",
     module("%a = OpFunctionCall %void %main")),
    ("does not dominate its use", module(LOW + """
        OpSelectionMerge %merge None;  OpBranchConditional %low %then %merge
        %then = OpLabel;  %a = OpIAdd %uint %x %x;  OpBranch %merge
        %merge = OpLabel;  OpStore %out %a""")),
    ("unstructured control flow", module(LOW + """
        OpBranch %again;  %again = OpLabel;  OpBranchConditional %low %again %on
        %on = OpLabel""")),
    ("no value for the edge", module("OpBranch %on;  %on = OpLabel;  %a = OpPhi %uint %x %on")),
    ("block .* is not defined", module("OpBranch %nowhere;  %on = OpLabel")),
    ("has no terminator", module("%on = OpLabel")),

    ("64 x 64 x 1 invocations", module(modes="OpExecutionMode %main LocalSize 64 64 1")),
    ("bytes of shared memory", with_variable("Workgroup", 16385)),
    ("bytes of private memory", with_variable("Private", 2**30)),
    ("control flow is nested more than 1024 deep", nested_selections(1100)),
    ("calls are nested more than 256 deep", call_tree(300, 1)),
    ("steps to inline", call_tree(60, 2)),
    ("grows past 2097152 instructions",
     call_tree(6, 6, "%cell = OpAccessChain %word_pointer %results %u0 %u0;"
               + 64 * "OpStore %cell %u0;")),
    ("steps to inline", nested_types(60, "OpTypeStruct %T %T")),
    ("types are nested more than 255 deep", nested_types(300, "OpTypeArray %T %u1")),
    ("has 100000 scalars",
     module("%a = OpUndef %Big", declarations="%Big = OpTypeArray %uint %u100000")),
]


def with_word(binary, index, word):
    return binary[:4 * index] + struct.pack("<I", word) + binary[4 * index + 4:]


def refusals():
    good = assemble(module())
    return [(pattern, assemble(text)) for pattern, text in ASSEMBLY] + [
        ("not SPIR-V", b""),
        ("not SPIR-V", b"#version 450\n"),
        ("truncated: it has 22 bytes", good[:22]),
        (r"truncated \(OpAccessChain at word \d+\)", good[:-12]),
        ("truncated: a function has no end", good[:-4]),
        ("version 1.7 is not", with_word(good, 1, 0x10700)),
        ("outside the module's bound of 3", with_word(good, 3, 3)),
        ("id bound is 4294967295", with_word(good, 3, 2**32 - 1)),
        ("length of 0", with_word(good, 5, 17)),
    ]

"""Builds SPIR-V modules around a few lines of assembly.

Each has 32 invocations. The body starts in the block %entry with the invocation's number in %x,
and gives its result by storing to %out. %uN is the constant N, and `;` separates instructions.
"""
import re
import subprocess

INVOCATIONS = 32

TEMPLATE = """
OpCapability Shader
{capabilities}
{extension}
%glsl = OpExtInstImport "GLSL.std.450"
{imports}
OpMemoryModel {model}
OpEntryPoint {stage} %main "main" %index %results %inputs {interface}
{modes}
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %results DescriptorSet 0
OpDecorate %results Binding 0
OpDecorate %inputs DescriptorSet 0
OpDecorate %inputs Binding 1
{decorations}
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
{constants}
%uint2 = OpTypeVector %uint 2
%words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %words
%Main = OpTypeFunction %void
%buffer_pointer = OpTypePointer StorageBuffer %Buffer
%word_pointer = OpTypePointer StorageBuffer %uint
%input_pointer = OpTypePointer Input %uint
%local_pointer = OpTypePointer Function %uint
%index = OpVariable %input_pointer Input
%results = OpVariable %buffer_pointer StorageBuffer
%inputs = OpVariable %buffer_pointer StorageBuffer
{declarations}
%main = OpFunction %void None %Main
%entry = OpLabel
{variables}
%x = OpLoad %uint %index
%out = OpAccessChain %word_pointer %results %u0 %x
{body}
OpReturn
OpFunctionEnd
{functions}
"""

DEFAULTS = dict(model="Logical GLSL450", stage="GLCompute", imports="", decorations="",
                modes=f"OpExecutionMode %main LocalSize {INVOCATIONS} 1 1", declarations="",
                variables="", functions="")


def module(body="", capabilities="", extension="", **parts):
    parts = {**DEFAULTS, **parts, "body": body}
    numbers = {int(n) for n in re.findall(r"%u(\d+)\b", " ".join(parts.values()))} | {0}
    interface = re.findall(r"(%\w+) = OpVariable", parts["declarations"])
    text = TEMPLATE.format(
        capabilities="\n".join(f"OpCapability {name}" for name in capabilities.split()),
        extension=extension and f'OpExtension "{extension}"',
        constants="\n".join(f"%u{n} = OpConstant %uint {n}" for n in sorted(numbers)),
        interface=" ".join(interface), **parts)
    return text.replace(";", "\n")


def drawing(body, stage="Fragment", decorations="", declarations=""):
    """A module of a graphics stage, with none of the above."""
    interface = " ".join(re.findall(r"(%\w+) = OpVariable", declarations))
    return f"""
        OpCapability Shader;  OpMemoryModel Logical GLSL450
        OpEntryPoint {stage} %main "main" {interface};  {decorations}
        %void = OpTypeVoid;  %Main = OpTypeFunction %void
        %int = OpTypeInt 32 1;  %int2 = OpTypeVector %int 2
        %float = OpTypeFloat 32;  %float4 = OpTypeVector %float 4
        %zero = OpConstant %int 0;  %zeros = OpConstantNull %int2;  %one = OpConstant %float 1
        %ones = OpConstantComposite %float4 %one %one %one %one;  {declarations}
        %main = OpFunction %void None %Main;  %entry = OpLabel
        {body};  OpReturn;  OpFunctionEnd""".replace(";", "\n")


def assemble(text):
    return subprocess.run(["spirv-as", "--target-env", "vulkan1.3", "-o", "-", "-"], check=True,
                          input=text.encode(), stdout=subprocess.PIPE).stdout

"""The deepest modules that the limits allow compile on a small stack: stack.py KIBIBYTES."""
import re
import resource
import subprocess
import sys

from assembly import assemble, module
from refusals import call_tree, nested_types
from tools import LATHE

NESTING, CALLS, TYPES = 1020, 255, 254
DEEP_TYPE = "%T0 = OpTypeInt 32 1;  %c0 = OpConstant %T0 1;" + "".join(
    f"%T{n + 1} = OpTypeStruct %T{n};  %c{n + 1} = OpConstantComposite %T{n + 1} %c{n};"
    for n in range(TYPES)) + f"%deep_pointer = OpTypePointer Function %T{TYPES}"
VALUE = ("%at{n} = OpAccessChain %word_pointer %results %u0 %v{n};"
         "%v{m} = OpLoad %uint %at{n};  %go{n} = OpULessThan %bool %x %v{m};")
CONSTRUCTS = {
    "selections": (1, "OpSelectionMerge %m{n} None;  OpBranchConditional %go{n} %t{n} %m{n};",
                   "OpBranch %m{n};"),
    "switches": (2, "OpSelectionMerge %m{n} None;  OpSwitch %v{m} %m{n} 1 %t{n};",
                 "OpBranch %m{n};"),
    "loops": (3, "OpBranch %h{n};  %h{n} = OpLabel;  OpLoopMerge %m{n} %k{n} None;"
                 "OpBranchConditional %go{n} %t{n} %m{n};",
              "OpBranch %k{n};  %k{n} = OpLabel;  OpBranch %h{n};"),
}


def nest(weight, opening, closing):
    """With a value of the deepest type in the middle."""
    depth = NESTING // weight
    return module(
        "%v0 = OpCopyObject %uint %x;"
        + "".join((VALUE + opening + "%t{n} = OpLabel; OpStore %at{n} %x;").format(n=n, m=n + 1)
                  for n in range(depth))
        + f"OpStore %deep %c{TYPES};  %copy = OpLoad %T{TYPES} %deep;"
        + "".join((closing + "%m{n} = OpLabel;").format(n=n) for n in reversed(range(depth))),
        declarations=DEEP_TYPE, variables="%deep = OpVariable %deep_pointer Function")


def as_vertex_shader(text):
    text = text.replace("GLCompute", "Vertex").replace("LocalInvocationIndex", "VertexIndex")
    return re.sub("OpExecutionMode.*", "", text)


def main(kibibytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_STACK, (1024 * kibibytes,) * 2)

    modules = {name: nest(*construct) for name, construct in CONSTRUCTS.items()}
    modules |= {"calls": call_tree(CALLS, 1),
                "types": nested_types(TYPES, "OpTypeArray %T %u1")}
    for name, text in modules.items():
        for target in ["gfx900", "gfx1200", "tgl", "hsw"]:
            binary = assemble(as_vertex_shader(text) if target == "hsw" else text)
            done = subprocess.run([LATHE, "compile", "-t", target, "--emit", "none", "-"],
                                  input=binary, preexec_fn=cap, timeout=120)
            if done.returncode:
                yield f"{name} on {target}: status {done.returncode}"


if __name__ == "__main__":
    sys.exit("\n".join(main(int(sys.argv[1]))) or None)

"""What Haswell lacks is refused by name."""
import unittest

from cli.program import ProgramTest

POSITION = "void main() { gl_Position = vec4(%s); }"
REFUSED = {
    "the Fragment stage": ("frag", "void main() {}"),
    "the GLCompute stage": ("comp", "void main() {}"),
    "64-bit floats": ("vert", "layout(location = 0) in double x;" + POSITION % "x"),
    "64-bit integers": ("vert", "#extension GL_ARB_gpu_shader_int64 : enable\n"
                        "layout(push_constant) uniform P { int64_t x; };" + POSITION % "x"),
    "physical addresses": ("vert", "#extension GL_EXT_buffer_reference : enable\n"
                           "layout(buffer_reference) buffer R { float x; };"
                           "layout(push_constant) uniform P { R r; };" + POSITION % "r.x"),
    "reads of a storage image": ("vert", "layout(binding = 0, r32f) uniform coherent image2D t;"
                                 + POSITION % "imageLoad(t, ivec2(0))"),
    "the image operand MinLod": (
        "vert", "#extension GL_ARB_sparse_texture_clamp : enable\n"
        "layout(binding = 0) uniform sampler2D t; layout(location = 0) in vec2 p;"
        + POSITION % "textureGradClampARB(t, p, p, p, p.x)"),
}


class Refusals(ProgramTest):
    def test_each_names_its_cause(self):
        for cause, (stage, source) in REFUSED.items():
            with self.subTest(cause):
                module = self.spirv("a.spv", f"#version 450\n{source}\n", stage)
                self.lathe("compile", "-t", "hsw", module, status=1,
                           message=f"^a.spv: error: hsw does not support {cause}")

    def test_a_branch_has_a_reach(self):
        steps = "".join(f"x = sin(x) * {k}.5;" for k in range(12000))
        module = self.spirv("a.spv", "#version 450\nlayout(location = 0) in float a;"
                            f"void main() {{ float x = a; if (a > 0) {{ {steps} }}"
                            "gl_Position = vec4(x); }", "vert")
        self.lathe("compile", "-t", "hsw", module, status=1, message="more than the 256 KiB")

    def test_a_subgroup_is_one_vertex(self):
        module = self.spirv("a.spv", "#version 450\n" + POSITION % 0, "vert")
        self.lathe("compile", "-t", "hsw", "--simd", "8", module, status=2,
                   message="hsw has no subgroup size of 8")


if __name__ == "__main__":
    unittest.main()

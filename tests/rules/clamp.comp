#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// CHECK-NOT: v_cmp
// CHECK: v_cvt_pk_i16_i32{{[_e0-9]*}} [[PACKED:v[0-9]+]]
// CHECK-NOT: v_cmp
// CHECK: v_med3_i32 {{.*}}[[PACKED]]
layout(local_size_x = 32) in;
layout(binding = 0) buffer Inputs { int64_t inputs[]; };
layout(binding = 1) buffer Results { int16_t results[]; };

void main()
{
    uint i = gl_LocalInvocationID.x;
    results[i] = int16_t(clamp(inputs[i], -32768l, 32767l));
}

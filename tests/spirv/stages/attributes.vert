#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(location = 0) in dvec3 wide;
layout(location = 2, component = 2) in ivec2 packed;
layout(location = 3) in mat2 matrix;
layout(location = 5) in float16_t half_float;
layout(location = 6) in uint choices[2];

struct Pair { float first; vec2 second[2]; };
layout(location = 0) out Block {
    Pair pair;
    layout(location = 7, component = 1) flat i16vec2 narrow;
    flat double after;
} block;
layout(location = 9) out float counted[3];
layout(location = 12) out uint chosen;
layout(location = 13) out vec4 never_written;

void main()
{
    block.pair.first = matrix[1].y;
    block.pair.second[1].y = half_float;
    block.narrow = i16vec2(-2, 3);
    block.after = wide.z;
    counted = float[](1, 2, 3);
    for (int i = 0; i < packed.y; i++)
        counted[i] += 1;
    chosen = choices[gl_VertexIndex];
}

// CHECK: location 0 uint 4
// CHECK: location 1 uint 2
// CHECK: location 2 sint 4
// CHECK: location 4 float 2
// CHECK: [[ELEMENT:%[0-9]+]] = attribute 17
// CHECK: attribute 20
// CHECK: [[LOW:%[0-9]+]] = attribute 4
// CHECK: [[HIGH:%[0-9]+]] = attribute 5
// CHECK: loop
// CHECK: [[COUNTED:%[0-9]+]] = phi.32 0x3f800000
// CHECK: attribute 11
// CHECK: [[FIRST:%[0-9]+]] = attribute 24
// CHECK: [[SECOND:%[0-9]+]] = attribute 28
// CHECK: [[CHOSEN:%[0-9]+]] = select.32 {{.*}}, [[SECOND]], [[FIRST]]
// CHECK: output 0: [[ELEMENT]], undef, undef, undef
// CHECK-NEXT: output 2: undef, %{{[0-9]+}}, undef, undef
// CHECK-NEXT: output 7: undef, -2, 3, undef
// CHECK-NEXT: output 8: [[LOW]], [[HIGH]], undef, undef
// CHECK-NEXT: output 9: [[COUNTED]], undef
// CHECK: output 12: [[CHOSEN]], undef
// CHECK-NOT: output

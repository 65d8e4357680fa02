#version 460
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
layout(binding = 0) uniform sampler2DShadow shadow;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform isampler2D integers;
layout(binding = 3) uniform samplerBuffer texels;
layout(binding = 4, input_attachment_index = 0) uniform subpassInputMS attachment;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 colours[7];

void main()
{
    colours[0].x = textureProjOffset(shadow, vec4(1, 2, 3, 4), ivec2(-1, 2), 0.5);
    colours[1] = textureGradClampARB(cubes, vec4(1, 2, 3, 4), vec3(5, 6, 7), vec3(8, 9, 10), 11);
    const ivec2 offsets[] = {{0, 0}, {1, 0}, {0, 1}, {-2, -3}};
    colours[2] = intBitsToFloat(textureGatherOffsets(integers, at.xy, offsets, 2));
    ivec4 texel;
    int code = sparseTexelFetchOffsetARB(integers, ivec2(10, 20), 3, ivec2(1, -1), texel);
    colours[3].x = sparseTexelsResidentARB(code) ? intBitsToFloat(texel.y) : 0;
    colours[4] = texelFetch(texels, textureSize(texels));
    colours[5] = subpassLoad(attachment, 2);
    colours[6].xy = textureQueryLod(cubes, at.xyz);
}

// CHECK: binding 0:3 slot 9 texel_buffer
// CHECK: [[FIRST:%[0-9]+]] = vec.32x4 575, 0x3f000000, 0x3f400000, 0x3e800000
// CHECK: sample 2d {{.*}} offset bias compare x y ] {{.*}}, [[FIRST]], 0x3f000000
// CHECK: vec.32x4 0x40a00000, 0x40c00000, 0x40e00000, 0x41000000
// CHECK: vec.32x4 0x41100000, 0x41200000, 0x3f800000, 0x40000000
// CHECK: vec.32x3 0x40400000, 0x40800000, 0x41300000
// CHECK: sample.32x4 cube array {{.*}} dy2 x y z layer min_lod ]
// CHECK: [[A:%[0-9]+]] = gather.32x4 2 2d integers read_only [ image sampler x y ]
// CHECK: vec.32x3 1,
// CHECK: [[B:%[0-9]+]] = gather
// CHECK: vec.32x3 256,
// CHECK: [[C:%[0-9]+]] = gather
// CHECK: vec.32x3 15678,
// CHECK: [[D:%[0-9]+]] = gather
// CHECK: vec.32x3 11, 19, 3
// CHECK: [[SPARSE:%[0-9]+]] = image_load.32x5 2d residency
// CHECK: ieq [[SPARSE]].s4, 0
// CHECK: image_size buffer read_only [ image ] 9
// CHECK: image_load.32x4 buffer read_only [ image x ] 9
// CHECK: frag_coord 1
// CHECK: layer
// CHECK: image_load.32x4 2d array multisample read_only [ image x y layer sample ] 10
// CHECK: query_lod.32x2 cube array read_only [ image sampler x y z ]
// CHECK: output 2: [[A]].w, [[B]].w, [[C]].w, [[D]].w

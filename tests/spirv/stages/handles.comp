#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 32) in;
layout(binding = 0) uniform texture2D paired;
layout(binding = 0) uniform sampler paired_sampler;
layout(binding = 1) uniform sampler2D few[4];
layout(binding = 2) uniform sampler2D many[1000];
layout(binding = 3) uniform texture2D unsized[];
layout(binding = 4, r32ui) uniform coherent uimageCubeArray counters;
layout(binding = 5, rgba8) uniform image2DMS target;
layout(binding = 6, rgba8) uniform readonly image1DArray source;

vec4 look(texture2D image, sampler filtering)
{
    return textureLod(sampler2D(image, filtering), vec2(0.5), 1);
}

void main()
{
    uint i = gl_LocalInvocationIndex;
    vec4 sum = look(paired, paired_sampler);
    sum += textureLod(few[nonuniformEXT(i)], vec2(0.5), 2);
    sum += textureLod(many[7], vec2(0.5), 3);
    sum += look(unsized[5], paired_sampler);
    sum += imageLoad(source, ivec2(1, 2));
    imageAtomicCompSwap(counters, ivec3(1, 2, 13), 4u, 5u);
    imageAtomicMax(counters, imageSize(counters), 6u);
    imageStore(target, ivec2(1, 2), imageSamples(target), sum + imageLoad(target, ivec2(3), 0));
}

// CHECK: binding 0:0 slot 0 combined_image
// CHECK: binding 0:1 slot 3 combined_image count 4
// CHECK: binding 0:2 slot 15 combined_image count 0
// CHECK: binding 0:3 slot 16 image count 6
// CHECK: vec.32x2 0, 2
// CHECK: [[INDEX:%[0-9]+]] = umin.32 %1, 3
// CHECK: [[STEP:%[0-9]+]] = imul.32 [[INDEX]], 3
// CHECK: iadd.32 [[STEP]], 3
// CHECK: iadd.32 [[STEP]], 5
// CHECK: vec.32x2 0x8000015, 0x8000017
// CHECK: vec.32x2 26, 2
// CHECK: image_load.32x4 1d array storage read_only [ image x layer ] 32
// CHECK: [[PLACE:%[0-9]+]] = vec.32x4 1, 2, 13, 5
// CHECK: image_atomic mov 2d array integers storage coherent {{.*}} 28, [[PLACE]], 4
// CHECK: image_size.32x3 cube array
// CHECK: image_atomic umax 2d array
// CHECK: image_samples
// CHECK: image_load.32x4 2d multisample storage [ image x y sample ] 30
// CHECK: image_store 2d multisample storage [ image x y sample data0 data1 data2 data3 ] 30

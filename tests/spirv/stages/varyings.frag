#version 460
#extension GL_EXT_fragment_shader_barycentric : require
layout(location = 0) noperspective centroid in float edge;
layout(location = 1) in Block {
    sample float each;
    flat double wide;
    layout(location = 6, component = 3) float late;
} block;
layout(location = 7) pervertexEXT in vec2 corners[];
layout(location = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 blend;
layout(depth_less) out float gl_FragDepth;

void main()
{
    colour = vec4(edge, block.each, block.wide, corners[2].y);
    blend.x = interpolateAtCentroid(block.late);
    if (gl_FrontFacing)
        blend.y = interpolateAtOffset(block.late, vec2(0.25, -0.125));
    blend.z = gl_BaryCoordNoPerspEXT.z;
    gl_FragDepth = gl_SamplePosition.y;
    gl_SampleMask[0] = gl_SampleMaskIn[0];
}

// CHECK: depth_layout 1
// CHECK: per_sample 1
// CHECK: [[CENTRE:%[0-9]+]] = interpolate 27, 0
// CHECK: [[ACROSS:%[0-9]+]] = ddx_fine [[CENTRE]]
// CHECK: [[DOWN:%[0-9]+]] = ddy_fine [[CENTRE]]
// CHECK: [[EDGE:%[0-9]+]] = interpolate 0, 5
// CHECK: [[EACH:%[0-9]+]] = interpolate 4, 2
// CHECK: flat 8
// CHECK: flat 9
// CHECK: [[CORNER:%[0-9]+]] = at_vertex 29, 2
// CHECK: [[CENTROID:%[0-9]+]] = interpolate 27, 1
// CHECK: [[MOVED:%[0-9]+]] = ffma.32 [[ACROSS]], 0.25, [[CENTRE]]
// CHECK: ffma.32 [[DOWN]], -0.125, [[MOVED]]
// CHECK: [[WEIGHT:%[0-9]+]] = barycentric 2, 4
// CHECK: [[DEPTH:%[0-9]+]] = ffract.32
// CHECK: sample_id
// CHECK: [[MASK:%[0-9]+]] = and.32
// CHECK: output 0: [[EDGE]], [[EACH]], {{.*}}, [[CORNER]]
// CHECK: output second_colour: [[CENTROID]], {{.*}}, [[WEIGHT]], undef
// CHECK: output depth: [[DEPTH]]
// CHECK: output sample_mask: [[MASK]]

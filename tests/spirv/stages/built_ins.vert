#version 460
#extension GL_EXT_multiview : require
#extension GL_ARB_shader_viewport_layer_array : require
layout(location = 0) in vec2 place;
layout(location = 0) out ivec4 numbers;
out gl_PerVertex {
    invariant vec4 gl_Position;
    float gl_PointSize;
    float gl_ClipDistance[5];
    float gl_CullDistance[2];
};

void main()
{
    numbers = ivec4(gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID);
    gl_Position = vec4(place.x * place.y, 0, 0, 1);
    gl_PointSize = gl_Position.w;
    gl_ClipDistance = float[](1, 2, 3, 4, 5);
    gl_CullDistance = float[](6, 7);
    gl_Layer = gl_ViewIndex;
    gl_ViewportIndex = 3;
}

// CHECK: clip_distances 5
// CHECK: cull_distances 2
// CHECK: %1 = instance_index
// CHECK: %2 = base_vertex
// CHECK: %3 = base_instance
// CHECK: %4 = draw_index
// CHECK: [[X:%[0-9]+]] = fmul.32 {{.*}} exact
// CHECK: [[VIEW:%[0-9]+]] = view_index
// CHECK: output 0: %1, %2, %3, %4
// CHECK: output 32: 0x3f800000, 0x40000000, 0x40400000, 0x40800000
// CHECK: output 33: 0x40a00000, undef
// CHECK: output 34: 0x40c00000, 0x40e00000, undef
// CHECK: output 36: 3, undef
// CHECK: output position: [[X]], 0, 0, 0x3f800000
// CHECK: output point_size: 0x3f800000, undef
// CHECK: output layer: [[VIEW]], undef

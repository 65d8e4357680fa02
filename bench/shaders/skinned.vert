#version 450
layout(set = 0, binding = 0) uniform View { mat4 to_clip; vec4 water; float seconds; };
layout(set = 0, binding = 1) readonly buffer Skeleton { mat4 bones[]; };
layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 0) out vec3 world_normal;
layout(location = 1) flat out int crowd_member;

vec3 sway(vec3 at, float angle)
{
    float s = sin(angle), c = cos(angle);
    return mat3(c, 0, s, 0, 1, 0, -s, 0, c) * at;
}

void main()
{
    mat4 pose = mat4(0);
    for (int i = 0; i < 4; i++)
        pose += weights[i] * bones[joints[i] + 64 * gl_InstanceIndex];
    vec3 world = (pose * position).xyz;
    if (water.w > 0.0)
        world = sway(world, seconds + 0.1 * world.y);
    world_normal = transpose(inverse(mat3(pose))) * normal;
    crowd_member = gl_InstanceIndex;
    gl_PointSize = clamp(8.0 / length(world), 1.0, 16.0);
    gl_Position = to_clip * vec4(world, 1.0);
}

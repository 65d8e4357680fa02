#version 450
layout(set = 0, binding = 0) uniform View { mat4 to_clip, to_eye; vec4 sun; };
layout(push_constant) uniform Object { mat4 to_world; vec4 tint; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texel;
layout(location = 3) in vec4 paint;
layout(location = 0) out vec3 eye_normal;
layout(location = 1) out vec3 to_sun;
layout(location = 2) out vec3 to_viewer;
layout(location = 3) out vec2 place;
layout(location = 4) out vec4 colour;

void main()
{
    vec4 eye = to_eye * to_world * vec4(position, 1.0);
    eye_normal = normalize(mat3(to_eye) * mat3(to_world) * normal);
    to_sun = sun.xyz - eye.xyz;
    to_viewer = -eye.xyz;
    place = texel;
    colour = paint * tint;
    gl_Position = to_clip * eye;
}

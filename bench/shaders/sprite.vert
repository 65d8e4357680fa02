#version 450
layout(set = 0, binding = 0) uniform Camera { mat4 projection; mat4 view; } camera;
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 paint;
layout(location = 0) out vec3 colour;

void main()
{
    colour = paint;
    gl_Position = camera.projection * camera.view * vec4(corner, 1.0);
}

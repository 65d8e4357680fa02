#version 450
layout(binding = 0) uniform View { mat4 to_clip; mat4 to_eye; vec2 screen; float time; };
layout(location = 0) in vec4 star;
layout(location = 1) in int kind;
layout(location = 0) out vec3 direction;
layout(location = 1) flat out int look;

void main()
{
    float turn = time * star.w;
    mat3 spin = mat3(cos(turn), 0.0, -sin(turn), 0.0, 1.0, 0.0, sin(turn), 0.0, cos(turn));
    direction = transpose(inverse(mat3(to_eye))) * (spin * star.xyz);
    look = kind;
    gl_Position = (to_clip * vec4(direction, 1.0)).xyww;
    gl_PointSize = kind > 0 ? clamp(screen.y / gl_Position.w, 1.0, 32.0) : 1.0;
}

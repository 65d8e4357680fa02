#version 450
layout(push_constant) uniform Pushed { float scale; };
layout(location = 0) out vec2 place;
layout(location = 5) out float far;

void main()
{
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    far = scale;
    gl_Position = vec4(4 * place - 1, 0, 1);
}

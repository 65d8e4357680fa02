#version 450
layout(location = 0) out vec2 place;

void main()
{
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(2.0 * place - 1.0, 0.5, 1.0);
}

#version 450
layout(set = 1, binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 place;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 pixel;

void main()
{
    pixel = colour * texture(picture, place);
    if (pixel.a < 0.02)
        discard;
}

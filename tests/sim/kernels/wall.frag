#version 450
layout(location = 0) noperspective in vec2 place;
layout(location = 5) flat in float far;
layout(location = 0) out vec4 colour;

void main()
{
    if (gl_FragCoord.x < 1)
        discard;
    colour = vec4(place, far, 1);
}

// One of everything that has a name.
#version 450

layout(local_size_x = 64) in;
layout(constant_id = 9) const int LENGTH = 4;
layout(constant_id = 7) const float GAIN = 1.5;

layout(binding = 0) buffer Results { float results[]; };
layout(set = 1, binding = 2) uniform Input { vec4 value; } inputs[2];
layout(set = 1, binding = 3) uniform sampler2D picture;
layout(push_constant) uniform Constants {
    uint first;
    mat2 turn;
};

void main()
{
    float kept[LENGTH];
    kept[gl_LocalInvocationIndex] = textureLod(picture, turn * inputs[1].value.xy, 0).x;
    results[first] = GAIN * kept[first];
}

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_spirv_intrinsics : require
// Every buffer and every address here is the same memory.
layout(local_size_x = 1) in;
layout(buffer_reference) readonly buffer Source { uint word; };
layout(buffer_reference) buffer Target { uint word; };
layout(push_constant) uniform Push { Source source; Target target; };
spirv_decorate(20) layout(binding = 0) readonly buffer Aliased { uint word; } aliased;
spirv_decorate(20) layout(binding = 1) buffer Words { uint words[]; } results;

void main()
{
    results.words[1] = source.word;
    target.word = 11;
    results.words[2] = source.word;
    results.words[0] = 12;
    results.words[3] = source.word;

    results.words[4] = aliased.word;
    results.words[0] = 13;
    results.words[5] = aliased.word;
}

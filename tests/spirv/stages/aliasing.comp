#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 1) in;
layout(buffer_reference) readonly buffer Source { uint word; };
layout(buffer_reference) restrict readonly buffer Sole { uint word; };
layout(push_constant) uniform Push { Source source; Sole sole; Source other; };
layout(binding = 0) readonly buffer Plain { uint word; } plain;
spirv_decorate(20) layout(binding = 1) readonly buffer Aliased { uint word; } aliased;
layout(binding = 2) buffer Target { uint words[]; };

void main()
{
    restrict Source promised = other;
    words[0] = source.word;
    words[1] = sole.word;
    words[2] = promised.word;
    words[3] = plain.word;
    words[4] = aliased.word;
}

// CHECK: global[{{.*}}] align 16{{$}}
// CHECK: global[{{.*}}] align 16 read_only
// CHECK: global[{{.*}}] align 16 read_only
// CHECK: buffer(0)[0] align 16 read_only
// CHECK: buffer(1)[0] align 16{{$}}

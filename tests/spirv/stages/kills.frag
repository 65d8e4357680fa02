#version 460
layout(location = 0) in vec3 value;
layout(location = 0) out float colour;
layout(binding = 0) buffer Count { uint count; };

void search()
{
    for (float x = value.z; x < 9; x *= 2)
        if (x == 0)
            discard;
}

void main()
{
    if (value.x < 0) {
        count = 1;
        discard;
    }
    colour = fwidthFine(value.y);
    search();
    colour += 1;
}

// CHECK: block [[SHADER:@[0-9]+]]
// CHECK: if [[NEGATIVE:%[0-9]+]]
// CHECK-NEXT: store
// CHECK-NEXT: end
// CHECK-NEXT: demote [[NEGATIVE]]
// CHECK: ddx_fine
// CHECK: ddy_fine
// CHECK: loop
// CHECK: demote true
// CHECK-NEXT: exit [[SHADER]]
// CHECK: output 0

#version 450
// Constants that fold inexactly, to denormals, and with every exception of IEEE 754.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { float results[]; };

void main()
{
    float one = 1.0, three = 3.0, zero = 0.0, tiny = 1.5e-38, huge = 3e38;
    double wide = 0.1lf, least = 3e-308lf;
    int odd = 16777217;
    results[0] = one / three;
    results[1] = tiny / three;
    results[2] = one / zero;
    results[3] = huge * three;
    results[4] = sqrt(-one);
    results[5] = float(odd) + roundEven(2.5 * one);
    results[6] = float(wide * wide + wide);
    results[7] = uintBitsToFloat(unpackDouble2x32(least * wide).x);
    results[8] = uintBitsToFloat(unpackDouble2x32(wide * wide + wide).x);
    results[9] = results[10] * 0.1 + tiny * tiny;
}

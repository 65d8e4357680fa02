/* Stands in for libFuzzer: gives a target each file that is named, once. */
#include "fuzz.h"

enum { LARGEST_INPUT = 1 << 20 };

int main(int count, char **paths)
{
    static uint8_t bytes[LARGEST_INPUT];
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        require(file, paths[i]);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        uint8_t *exact = memcpy(malloc(size + !size), bytes, size);
        LLVMFuzzerTestOneInput(exact, size);
        free(exact);
    }
    return count == 1;
}

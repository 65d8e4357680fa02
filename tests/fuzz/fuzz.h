/* What the fuzz targets share. Each aborts if its input is mishandled. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lathe/lathe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *fault)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", fault);
    abort();
}

/* Any number names a target. The last two, Intel's, get half of the large numbers. */
static inline const char *target_numbered(size_t number)
{
    size_t count = 1;
    while (lathe_target_at(count))
        count++;
    return lathe_target_at(number < 128 ? number % count : count - 1 - number % 2)->name;
}

static inline void require_output_or_refusal(const lathe_result *result)
{
    require(result->status != LATHE_INTERNAL_ERROR, result->error);
    if (result->status == LATHE_OK)
        require(result->output && !result->error, "a success without output");
    else
        require(!result->output && *result->error, "a refusal without a cause");
}

#endif

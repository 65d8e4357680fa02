/* Keeps the calling thread's locale and floating-point modes out of a job's results. */
#ifndef BASE_HOST_H
#define BASE_HOST_H

#include <fenv.h>
#include <locale.h>

typedef struct {
    fenv_t floats;
    locale_t locale;
} HostState;

/* Gives the thread the "C" locale, rounding to nearest, denormals and no traps. */
void host_set_aside(HostState *saved);
void host_restore(const HostState *saved);

#endif

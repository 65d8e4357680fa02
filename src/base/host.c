#include "base/host.h"

void host_set_aside(HostState *saved)
{
    (void)fegetenv(&saved->floats);
    (void)fesetenv(FE_DFL_ENV);
    /* This locale is built in: it takes no memory, and cannot fail. */
    saved->locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void host_restore(const HostState *saved)
{
    freelocale(uselocale(saved->locale));
    (void)fesetenv(&saved->floats);
}

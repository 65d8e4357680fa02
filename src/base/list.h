/* Growing arrays in the arena. One starts as all zeros.
 *
 * Growth leaves the old items readable, but writes through an older pointer are lost.
 */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/context.h"

#define LIST(Type)                \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

typedef LIST(uint32_t) WordList;

void *list_grow(Context *context, void *items, size_t item_size, uint32_t count, uint32_t *capacity,
                size_t wanted);

/* Makes room for `extra` more items. These macros evaluate `list` more than once. */
#define LIST_RESERVE(context, list, extra)                                                 \
    (__builtin_expect((list).count + (size_t)(extra) > (list).capacity, 0)                 \
         ? (void)((list).items =                                                           \
                      list_grow(context, (list).items, sizeof *(list).items, (list).count, \
                                &(list).capacity, (list).count + (size_t)(extra)))         \
         : (void)0)

/* Adds an item, and gives its address. */
#define LIST_ADD(context, list) (LIST_RESERVE(context, list, 1), &(list).items[(list).count++])

#define LIST_LAST(list) ((list).items[(list).count - 1])

#endif

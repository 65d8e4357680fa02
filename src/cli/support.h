/* Small services for the whole program. */
#ifndef CLI_SUPPORT_H
#define CLI_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum { EXIT_USAGE = 2 };

PRINTF_LIKE(1) _Noreturn void exit_with_usage_error(const char *format, ...);

/* Returns `status`, or failure if standard output could not be written. */
int flush_output(int status);

/* Ends the program if an allocation has failed. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* The caller frees the result. */
PRINTF_LIKE(1) char *format_string(const char *format, ...);

/* Replaces, in place, what could steer a terminal. NULL stays NULL. */
char *printable(char *text);

int64_t now_in_nanoseconds(void);

bool is_standard_stream(const char *path);

/* From the last dot of the file's name on; the end of `path` if there is none. */
const char *path_extension(const char *path);

/* `name`, taken from the folder of `path` unless it is absolute. The caller frees the result. */
char *path_beside(const char *path, const char *name);

/* These advance `text` on success. */
bool take_character(const char **text, char wanted);
bool take_prefix(const char **text, const char *prefix);
bool take_number(const char **text, uint32_t largest, uint32_t *number);

/* Writes the whole file or none of it. Sets errno on failure. */
bool replace_file(const char *path, const void *bytes, size_t size);

#endif

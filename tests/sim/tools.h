/* What the tests of machine code share: files, outside tools and seeded numbers. */
#ifndef TESTS_SIM_TOOLS_H
#define TESTS_SIM_TOOLS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The caller frees `bytes`. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} File;

File read_file(const char *path);
__attribute__((format(printf, 2, 3))) void write_file(const char *path, const char *format, ...);

/* Runs a shell command, which has to succeed. */
__attribute__((format(printf, 1, 2))) void run_tool(const char *format, ...);

/* The same sequence in every run. */
uint32_t random_word(void);

void assert_contains(const char *text, const char *part);

#endif

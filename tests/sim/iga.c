#include "iga.h"

#include <stdio.h>
#include <stdlib.h>

#define RUN_IGA "'" IGA "' -p=12p1 -Wnone "

File iga_assemble(const char *text)
{
    write_file(NAME ".s", "%s\n", text);
    run_tool(RUN_IGA "-a " NAME ".s -o " NAME ".bin");
    return read_file(NAME ".bin");
}

char *iga_disassemble(const void *code, size_t size)
{
    FILE *stream = fopen(NAME ".bin", "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(code, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
    run_tool(RUN_IGA "-d -n -Xprint-hex-floats " NAME ".bin -o " NAME ".txt 2>" NAME ".log && "
                     "sed -E 's/ +/ /g; s/^ | $//g' " NAME ".txt >" NAME
                     ".s && printf '\\0' >>" NAME ".s");
    return (char *)read_file(NAME ".s").bytes;
}

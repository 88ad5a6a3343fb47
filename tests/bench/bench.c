#include "tests/bench/bench.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "tests/bench/verify.h"
#include "tests/support/tools.h"

void require(const Bench *bench, sp_status status) {
    if (status)
        errx(EXIT_FAILURE, "%s", sp_error_message(bench->db));
}

void require_right(int64_t wrong_row, const Row *row) {
    if (wrong_row != ALL_RIGHT)
        errx(EXIT_FAILURE, "%s %s: row %" PRId64 " of the result is wrong (kernel \"%s\")",
             row->matrix.text, row->variant.text, wrong_row, row->kernel.text);
}

Label label(const char *format, ...) {
    Label result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

#include "proto/error.h"

#include <stdarg.h>
#include <stdio.h>

sp_status error_set(Error *error, sp_status status, const char *format, ...) {
    if (error->status)
        return error->status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = status;
}

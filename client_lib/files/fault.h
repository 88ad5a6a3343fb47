// What went wrong with a file, and where.
#ifndef FILES_FAULT_H
#define FILES_FAULT_H

#include <stddef.h>
#include <stdint.h>

#include "client_lib/files/spfile.h"
#include "proto/error.h"

typedef struct Fault {
    Error error;
    int64_t line; // from 1; 0 if no one line is to blame
} Fault;

// Each records a failure and returns its status. The first failure stays.
#define fault_set(fault, status, ...) error_set(&(fault)->error, status, __VA_ARGS__)
#define fault_at(fault, line, ...) fault_set(fault_on_line(fault, line), SP_ERROR_FILE, __VA_ARGS__)
sp_status fault_from_errno(Fault *fault, const char *action);
sp_status fault_no_memory(Fault *fault, uint64_t bytes);

// Blames a line for the failure that is recorded next.
Fault *fault_on_line(Fault *fault, int64_t line);

// Gives the caller "FILE:LINE: cause", or an empty message if nothing failed. Accepts a NULL `out`.
sp_status fault_report(const Fault *fault, const char *path, spfile_error *out);

// Returned by value, so that `quote(begin, end).text` can be an argument of printf.
typedef struct Quote {
    char text[192];
} Quote;

// The start of some text from a file, in quotes, with all but printable ASCII escaped. That is safe
// in a terminal, and it shows up look-alikes such as a no-break space.
Quote quote(const char *begin, const char *end);

#endif

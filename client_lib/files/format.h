// Which format a file has. One that is read is told by its content, and one that is written by its
// name.
#ifndef FILES_FORMAT_H
#define FILES_FORMAT_H

#include "client_lib/files/source.h"

// Refuses, by name, what is known to be no Matrix Market text.
sp_status format_check_input(const Source *source, Fault *fault);

// Refuses a name that promises a format or a compression that is not written.
sp_status format_check_output(const char *path, Fault *fault);

bool format_is_gzip_name(const char *path);

#endif

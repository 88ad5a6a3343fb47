// Numbers on the command line. Each function says whether the whole text is one.
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include <spclient.h>

bool number_parse_count(const char *text, int64_t *count); // 1 or more

// Finite, and real or complex: -2.5, 3i, 1+2i, 1e-3-i. A j may stand for the i.
bool number_parse_scalar(const char *text, sp_scalar *scalar);

#endif

// The rule for names. It keeps them apart from paths, and safe to print in a terminal or in JSON.
#ifndef PROTO_NAME_H
#define PROTO_NAME_H

#include "proto/error.h"

#define NAME_RESERVED_CHARACTERS "./:@"

// A name is 1 to SP_NAME_MAX bytes of UTF-8, without control or reserved characters.
sp_status name_check(const char *name, size_t length, Error *error);

#endif

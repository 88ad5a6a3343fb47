// A file that appears whole or not at all. Until then it has no name, so not even a killed process
// leaves part of it behind; on a file system that cannot do that, such as NFS, it has a hidden one.
#ifndef FILES_DRAFT_H
#define FILES_DRAFT_H

#include "client_lib/files/target.h"

typedef struct Draft {
    int fd;
    bool replace;
    bool is_named;
    char name[PATH_MAX + 32];
} Draft;

// For a target that is new or a file. Unless this fails, call draft_finish.
sp_status draft_create(Draft *draft, const Target *target, bool replace, Fault *fault);

// Closes the draft and, if `keep`, puts it in the target's place.
sp_status draft_finish(Draft *draft, const Target *target, bool keep, Fault *fault);

#endif

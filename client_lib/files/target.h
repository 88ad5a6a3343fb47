// What an output path stands for, once its symbolic links are followed.
#ifndef FILES_TARGET_H
#define FILES_TARGET_H

#include <limits.h>
#include <sys/types.h>

#include "client_lib/files/fault.h"

typedef enum TargetKind {
    TARGET_NEW,        // nothing is there yet
    TARGET_FILE,       // a regular file
    TARGET_SPECIAL,    // a FIFO or a device
    TARGET_DESCRIPTOR, // one of this process's, as /dev/stdout is, whatever it leads to
} TargetKind;

typedef struct Target {
    TargetKind kind;
    char path[PATH_MAX], directory[PATH_MAX];
    mode_t permissions; // of a file
    int descriptor;
} Target;

sp_status target_find(Target *target, const char *path, Fault *fault);

#endif

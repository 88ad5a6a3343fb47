#include "client_lib/files/target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

// These two give false with errno set.
static bool set_path(Target *target, const char *directory, const char *path) {
    bool absolute = *path == '/';
    errno = *path ? ENAMETOOLONG : ENOENT;
    if (!*path ||
        snprintf(target->path, PATH_MAX, "%s%s", absolute ? "" : directory, path) >= PATH_MAX)
        return false;
    int length = (int)(strrchr(target->path, '/') + 1 - target->path);
    snprintf(target->directory, PATH_MAX, "%.*s", length, target->path);
    return true;
}

static bool follow_link(Target *target) {
    char link[PATH_MAX] = "";
    return readlink(target->path, link, sizeof link - 1) >= 0 &&
           set_path(target, target->directory, link);
}

static bool lists_own_descriptors(const char *directory) {
    char given[PATH_MAX], own[PATH_MAX];
    return realpath(directory, given) && realpath("/proc/self/fd", own) && !strcmp(given, own);
}

static bool classify(Target *target, const struct stat *status) {
    target->kind = S_ISREG(status->st_mode) ? TARGET_FILE : TARGET_SPECIAL;
    target->permissions = status->st_mode & ACCESSPERMS;
    errno = EISDIR;
    return !S_ISDIR(status->st_mode);
}

static bool resolve(Target *target) {
    for (int links = 0; links < MAXSYMLINKS; links++) {
        struct stat status;
        if (lstat(target->path, &status))
            return errno == ENOENT;
        if (!S_ISLNK(status.st_mode))
            return classify(target, &status);
        if (lists_own_descriptors(target->directory)) {
            target->kind = TARGET_DESCRIPTOR;
            target->descriptor = (int)strtol(target->path + strlen(target->directory), NULL, 10);
            return true;
        }
        // The kernel refuses to follow a stranger's link in a shared directory, and so do we.
        if ((stat(target->path, &status) && errno != ENOENT) || !follow_link(target))
            return false;
    }
    errno = ELOOP;
    return false;
}

sp_status target_find(Target *target, const char *path, Fault *fault) {
    target->kind = TARGET_NEW;
    return set_path(target, "./", path) && resolve(target) ? SP_OK
                                                           : fault_from_errno(fault, "write");
}

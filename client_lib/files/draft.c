#include "client_lib/files/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static sp_status refuse_existing(Fault *fault) {
    return fault_set(fault, SP_ERROR_EXISTS, "the file exists; --replace overwrites it");
}

sp_status draft_create(Draft *draft, const Target *target, bool replace, Fault *fault) {
    bool exists = target->kind == TARGET_FILE;
    if (exists && !replace)
        return refuse_existing(fault);
    uint64_t random;
    if (getentropy(&random, sizeof random))
        return fault_from_errno(fault, "name a temporary file");
    snprintf(draft->name, sizeof draft->name, "%s.spfile-%016" PRIx64, target->directory, random);

    mode_t mode = exists ? target->permissions : DEFFILEMODE;
    draft->replace = replace;
    draft->fd = open(target->directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    draft->is_named = draft->fd < 0;
    if (draft->is_named)
        draft->fd = open(draft->name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (draft->fd < 0)
        return fault_from_errno(fault, "create the file");
    if (exists)
        fchmod(draft->fd, mode); // undoes the umask, on a file system that has permissions
    return SP_OK;
}

static void give_name(Draft *draft, Fault *fault) {
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", draft->fd);
    draft->is_named = !linkat(AT_FDCWD, self, AT_FDCWD, draft->name, AT_SYMLINK_FOLLOW);
    if (!draft->is_named)
        fault_from_errno(fault, "create the file");
}

// Another file may have appeared since the start.
static void publish(const Draft *draft, const char *path, Fault *fault) {
    int failed =
        renameat2(AT_FDCWD, draft->name, AT_FDCWD, path, draft->replace ? 0 : RENAME_NOREPLACE);
    if (failed && errno == EINVAL && !draft->replace) // NFS lacks the flag
        failed = link(draft->name, path);
    if (failed && errno == EEXIST)
        refuse_existing(fault);
    else if (failed)
        fault_from_errno(fault, "create the file");
}

sp_status draft_finish(Draft *draft, const Target *target, bool keep, Fault *fault) {
    if (keep && !draft->is_named)
        give_name(draft, fault);
    if (close(draft->fd)) // where NFS reports a full disk
        fault_from_errno(fault, "write");
    if (keep && !fault->error.status)
        publish(draft, target->path, fault);
    if (draft->is_named)
        unlink(draft->name);
    return fault->error.status;
}

#include "tests/support/scratch.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Path path_join(const char *directory, const char *name) {
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", directory, name) >= (int)sizeof path.text)
        errx(EXIT_FAILURE, "%s/%s: the path is too long", directory, name);
    return path;
}

// Not under $TMPDIR, which may be too long for the path of a socket.
Path scratch_create(void) {
    Path scratch = {"/tmp/sptest-XXXXXX"};
    if (!mkdtemp(scratch.text))
        err(EXIT_FAILURE, "cannot make %s", scratch.text);
    return scratch;
}

Path scratch_write(const Path *scratch, const char *name, const char *text) {
    Path path = path_join(scratch->text, name);
    int file = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || dprintf(file, "%s", text) < 0 || close(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path.text);
    return path;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(const Path *scratch) {
    enum { OPEN_DIRECTORIES = 16 };
    if (nftw(scratch->text, remove_one, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) != 0)
        err(EXIT_FAILURE, "cannot remove %s", scratch->text);
}

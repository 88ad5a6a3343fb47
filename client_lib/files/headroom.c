#include "client_lib/files/headroom.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include "client_lib/files/array.h"

// How far ahead of the writes to work: a huge page for each of 16 threads.
enum { LEAD_MAX = 16 * HUGE_PAGE };

// Local disks only: over a network the reads would be real, and tmpfs allocates under its lock.
// Reaching past a limit on file size would raise a signal.
bool headroom_suits(int fd) {
    struct statfs system;
    struct rlimit limit;
    return !fstatfs(fd, &system) &&
           (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
            system.f_type == OVERLAYFS_SUPER_MAGIC) &&
           !getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur == RLIM_INFINITY;
}

// Only the kernel touches the mapping, so it cannot raise SIGBUS.
static void prepare_huge_page(int fd, int64_t offset) {
    if (fallocate(fd, 0, offset, HUGE_PAGE))
        return;
    void *page = mmap(NULL, HUGE_PAGE, PROT_READ, MAP_SHARED, fd, offset);
    if (page == MAP_FAILED)
        return;
    madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
    madvise(page, HUGE_PAGE, MADV_RANDOM); // the next page is another thread's
    madvise(page, 1, MADV_POPULATE_READ);
    munmap(page, HUGE_PAGE);
}

static int64_t ahead_of(int64_t offset) {
    return offset + MIN(offset, LEAD_MAX);
}

void headroom_make(int fd, int64_t from, int64_t to, int64_t forecast) {
    int64_t first = roundup(MAX(ahead_of(from), to), HUGE_PAGE), end = MIN(ahead_of(to), forecast);
    for (int64_t offset = first; offset < end; offset += HUGE_PAGE)
        prepare_huge_page(fd, offset);
}

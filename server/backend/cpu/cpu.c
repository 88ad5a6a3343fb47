// The CPU backend's memory, and streams that are always idle.
#include "server/backend/cpu/cpu.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <uv.h>

enum { HUGE_PAGE = 2 << 20, CACHE_LINE = 64, STEPS_PER_THREAD = 1 << 15, PLAIN_COLS = 1 << 16 };

struct Stream {
    char unused;
};

// By default a thread of libgomp spins for milliseconds at a barrier, on a busy machine often on
// the core that the thread it awaits needs. The only control is the environment, which libgomp
// reads in a constructor. This one runs earlier if libgomp is linked statically.
__attribute__((constructor(101))) static void shorten_spin_waits(void) {
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "3000", false);
}

int cpu_threads_for(int64_t steps) {
    int64_t wanted = steps / STEPS_PER_THREAD + 1;
    return wanted < omp_get_max_threads() ? (int)wanted : omp_get_max_threads();
}

static Stream *stream_open(const Backend *backend, Error *error) {
    (void)backend, (void)error;
    static Stream idle;
    return &idle;
}

static void stream_close(Stream *stream) {
    (void)stream;
}

static void *allocate(Stream *stream, size_t bytes) {
    (void)stream;
    void *data;
    bool huge = bytes >= 2 * (size_t)HUGE_PAGE;
    if (posix_memalign(&data, huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
    if (huge) // faulting in small pages costs more than most products
        madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

static void release(Stream *stream, void *data) {
    (void)stream;
    free(data);
}

static void *allocate_staging(const Backend *backend, size_t bytes) {
    (void)backend;
    return allocate(NULL, bytes);
}

static void copy(Task *task, void *to, const void *from, size_t bytes) {
    (void)task;
    memcpy(to, from, bytes);
}

static void fill(Task *task, void *to, int byte, size_t bytes) {
    (void)task;
    memset(to, byte, bytes);
}

static void wait_for_nothing(Task *task) {
    (void)task;
}

static int mark(Task *task) {
    (void)task;
    return 0;
}

static bool reached(Task *task, int point) {
    (void)task, (void)point;
    return true;
}

// libuv's figure for free memory leaves out the page cache before version 1.45.
static uint64_t available_bytes(void) {
    static const char label[] = "MemAvailable:";
    uint64_t bytes = uv_get_total_memory(), cgroup = uv_get_constrained_memory();
    FILE *meminfo = fopen("/proc/meminfo", "re");
    for (char line[128]; meminfo && fgets(line, sizeof line, meminfo);)
        if (strncmp(line, label, strlen(label)) == 0)
            bytes = strtoull(line + strlen(label), NULL, 10) << 10;
    if (meminfo)
        fclose(meminfo);
    return cgroup && cgroup < bytes ? cgroup : bytes;
}

static const SparseProducts sparse_products = {PLAIN_COLS,     cpu_spgemm_count, cpu_spgemm_fill,
                                               cpu_add_masked, cpu_keep_top,     cpu_add_top};

void cpu_backend_open(Backend *backend) {
    *backend = (Backend){
        .name = "cpu",
        .free_bytes = available_bytes(),
        .stream_open = stream_open,
        .stream_close = stream_close,
        .allocate = allocate,
        .release = release,
        .allocate_staging = allocate_staging,
        .release_staging = free,
        .copy = copy,
        .fill = fill,
        .wait = wait_for_nothing,
        .mark = mark,
        .reached = reached,
        .map = cpu_map,
        .scan = cpu_scan,
        .sort = cpu_sort,
        .sparse = &sparse_products,
        .dense = &cpu_dense_products,
    };
    int threads = omp_get_max_threads();
    snprintf(backend->device, sizeof backend->device, "%d CPU thread%s", threads,
             threads == 1 ? "" : "s");
}

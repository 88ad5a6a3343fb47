#include "server/backend/cpu/cpu.h"

// Each thread has its own copy of the arguments, so that the compiler can hoist tests of them.
#define DEFINE_LOOP(name)                                                                       \
    static void loop_##name(int64_t count, const void *arguments) {                             \
        struct name own = *(const struct name *)arguments;                                      \
        _Pragma("omp parallel for firstprivate(own) num_threads(cpu_threads_for(count))") for ( \
            int64_t i = 0; i < count; i++) name(&own, i);                                       \
    }
MAPS(DEFINE_LOOP)

#define LOOP_ENTRY(name) [MAP_##name] = loop_##name,
static void (*const loops[])(int64_t, const void *) = {MAPS(LOOP_ENTRY)};

void cpu_map(Task *task, Map map, int64_t count, const void *arguments) {
    (void)task;
    loops[map](count, arguments);
}

// One thread keeps up with memory here.
void cpu_scan(Task *task, Indices to, Indices from, int64_t count) {
    (void)task;
    for (int64_t i = 0, sum = 0; i < count; i++) {
        int64_t term = index_get(from, i);
        index_put(to, i, sum);
        sum += term;
    }
}

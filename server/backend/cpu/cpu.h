// The CPU backend's arithmetic, as backend.h specifies it. Each call is done when it returns.
#ifndef BACKEND_CPU_CPU_H
#define BACKEND_CPU_CPU_H

#include "server/backend/backend.h"

// Threads for this many simple steps: starting one for less costs more than it saves.
int cpu_threads_for(int64_t steps);

void cpu_map(Task *task, Map map, int64_t count, const void *arguments);
void cpu_scan(Task *task, Indices to, Indices from, int64_t count);
int cpu_sort(Task *task, const Indices keys[2], const Indices payload[2], int64_t count, int bits);
int64_t cpu_spgemm_count(Task *task, Spgemm *product, Indices *starts);
void cpu_spgemm_fill(Task *task, const Spgemm *product, const Csr *c, bool has_indices);
bool cpu_add_masked(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts);
bool cpu_add_top(Task *task, const Spgemm *product, const Csr *c, uint8_t *verdicts);
void cpu_keep_top(Task *task, const Csr *c, int64_t top, uint8_t *verdicts);

#endif

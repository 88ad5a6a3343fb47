// A radix sort from the lowest digit up. Each part of the input counts its digits, then moves its
// elements to places after those of the parts before it, which keeps the sort stable.
#include <string.h>

#include "server/backend/cpu/cpu.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

typedef struct Pass {
    Indices keys, payload, sorted_keys, sorted_payload;
    int64_t count;
    int shift, parts;
    int64_t (*places)[DIGITS]; // for each part
} Pass;

static int64_t part_start(const Pass *pass, int part) {
    return pass->count * part / pass->parts;
}

static void count_digits(Pass pass, int part) {
    memset(pass.places[part], 0, sizeof pass.places[part]);
    for (int64_t i = part_start(&pass, part), end = part_start(&pass, part + 1); i < end; i++)
        pass.places[part][index_get(pass.keys, i) >> pass.shift & (DIGITS - 1)]++;
}

static void counts_to_places(Pass pass) {
    int64_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++)
        for (int part = 0; part < pass.parts; part++) {
            int64_t count = pass.places[part][digit];
            pass.places[part][digit] = place;
            place += count;
        }
}

static void move_elements(Pass pass, int part) {
    for (int64_t i = part_start(&pass, part), end = part_start(&pass, part + 1); i < end; i++) {
        int64_t key = index_get(pass.keys, i);
        int64_t place = pass.places[part][key >> pass.shift & (DIGITS - 1)]++;
        index_put(pass.sorted_keys, place, key);
        index_put(pass.sorted_payload, place, index_get(pass.payload, i));
    }
}

int cpu_sort(Task *task, const Indices keys[2], const Indices payload[2], int64_t count, int bits) {
    int parts = cpu_threads_for(count), from = 0;
    int64_t(*places)[DIGITS] = task->scratch(task, parts * sizeof *places);
    for (int shift = 0; places && shift < bits; shift += DIGIT_BITS, from = !from) {
        Pass pass = {keys[from], payload[from], keys[!from], payload[!from],
                     count,      shift,         parts,       places};
#pragma omp parallel for num_threads(parts)
        for (int part = 0; part < parts; part++)
            count_digits(pass, part);
        counts_to_places(pass);
#pragma omp parallel for num_threads(parts)
        for (int part = 0; part < parts; part++)
            move_elements(pass, part);
    }
    return from;
}

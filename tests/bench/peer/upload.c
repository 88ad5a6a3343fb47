#include "proto/clock.h"
#include "tests/bench/peer/device.h"
#include "tests/bench/samples.h"

Timing peer_upload(const sp_host_matrix *matrix, int runs) {
    DeviceCsr copy = device_csr_new(matrix);
    Samples samples = {.runs = runs};
    while (samples_wanted(&samples)) {
        int64_t start = clock_ns();
        device_csr_write(&copy, matrix);
        samples_add(&samples, ms_since(start));
    }
    device_csr_free(&copy);
    device_trim();
    return (Timing){samples_median(&samples), "cudaMemcpy"};
}

#include "client_lib/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "client_lib/host_layout.h"
#include "proto/size.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

void sp_host_free(sp_host_matrix *host) {
    if (!host)
        return;
    free((void *)host->offsets);
    free((void *)host->row_indices);
    free((void *)host->col_indices);
    free((void *)host->values);
    *host = (sp_host_matrix){0};
}

// Faulting in small pages would take longer than receiving what goes in them.
static void *allocate_array(size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES)
        return malloc(bytes);
    void *array;
    if (posix_memalign(&array, HUGE_PAGE_BYTES, bytes) != 0)
        return NULL;
    madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

// Allocates all of the arrays or none.
static bool allocate_arrays(const uint64_t bytes[PART_COUNT], void *arrays[PART_COUNT]) {
    bool complete = true;
    for (int part = 0; part < PART_COUNT; part++) {
        arrays[part] = bytes[part] ? allocate_array(bytes[part]) : NULL;
        complete &= arrays[part] || !bytes[part];
    }
    for (int part = 0; part < PART_COUNT && !complete; part++) {
        free(arrays[part]);
        arrays[part] = NULL;
    }
    return complete;
}

static uint64_t total_of(const uint64_t bytes[PART_COUNT]) {
    uint64_t total = 0;
    for (int part = 0; part < PART_COUNT; part++)
        total += bytes[part];
    return total;
}

// A dense matrix comes without gaps, and its rows (or columns) go `leading` elements apart.
static sp_status receive_lines(sp_connection *connection, const Wire__Layout *layout,
                               uint8_t *values, uint64_t bytes, bool zeroes_gaps) {
    Wire__Layout packed = *layout;
    packed.leading = 0;
    uint64_t element = sp_type_size((sp_type)layout->type);
    uint64_t line = layout_leading(&packed) * element;
    uint64_t stride = size_times(layout_leading(layout), element);
    if (line == stride)
        return connection_receive_array(connection, values, bytes);
    for (uint64_t at = 0; at < bytes; at += stride) {
        if (at && zeroes_gaps)
            memset(values + at - (stride - line), 0, stride - line);
        if (connection_receive_array(connection, values + at, line))
            return connection->error.status;
    }
    return SP_OK;
}

static sp_status receive_into_new(sp_connection *connection, const Wire__Layout *layout,
                                  const uint64_t bytes[PART_COUNT], sp_host_matrix *host) {
    void *arrays[PART_COUNT];
    if (!allocate_arrays(bytes, arrays))
        return error_set(&connection->error, SP_ERROR_MEMORY,
                         "this process has no memory for the %s of the matrix",
                         size_text(total_of(bytes)).text);
    sp_host_matrix received = host_of_layout(layout, arrays);
    sp_status status = SP_OK;
    if (received.format == SP_DENSE)
        status = receive_lines(connection, layout, arrays[PART_VALUES], bytes[PART_VALUES], true);
    else
        for (int part = 0; part < PART_COUNT && !status; part++)
            status = connection_receive_array(connection, arrays[part], bytes[part]);
    if (status)
        sp_host_free(&received);
    else
        *host = received;
    return status;
}

// What is written is measured from the caller's description, whatever the server says.
static sp_status receive_into_given(sp_connection *connection, const Wire__Layout *sent,
                                    const sp_host_matrix *wanted, sp_host_matrix *host) {
    if (sent->rows != wanted->rows || sent->cols != wanted->cols)
        return error_set(&connection->error, SP_ERROR_SHAPE,
                         "the matrix is %" PRId64 " x %" PRId64
                         ", but sp_host_matrix.values is for %" PRId64 " x %" PRId64,
                         sent->rows, sent->cols, wanted->rows, wanted->cols);
    Wire__Layout layout;
    struct iovec arrays[PART_COUNT];
    const struct iovec *values = &arrays[PART_VALUES];
    if (host_describe(wanted, &layout, arrays, &connection->error) ||
        receive_lines(connection, &layout, values->iov_base, values->iov_len, false))
        return connection->error.status;
    *host = *wanted;
    return SP_OK;
}

static sp_status receive_as_wanted(sp_connection *connection, const Wire__Layout *sent,
                                   const sp_host_matrix *wanted, sp_host_matrix *host) {
    if (wanted->values)
        return receive_into_given(connection, sent, wanted, host);
    Wire__Layout layout = *sent;
    uint64_t bytes[PART_COUNT];
    if ((sp_format)layout.format == SP_DENSE)
        layout.leading = wanted->leading;
    if (layout_measure(&layout, bytes, &connection->error))
        return connection->error.status;
    return receive_into_new(connection, &layout, bytes, host);
}

sp_status host_receive(sp_connection *connection, const Wire__Layout *sent,
                       const sp_host_matrix *wanted, sp_host_matrix *host) {
    uint64_t bytes[PART_COUNT];
    Error fault;
    error_clear(&fault);
    if (layout_measure(sent, bytes, &fault))
        return connection_reject(connection, "arrays without a valid layout");
    sp_status status = receive_as_wanted(connection, sent, wanted, host);
    if (status && connection_is_open(connection))
        connection_receive_array(connection, NULL, total_of(bytes));
    return status;
}

// The public calls: they check their arguments, and join a source or an output to a format.
#include "client_lib/files/spfile.h"

#include <sys/stat.h>

#include "client_lib/files/entries.h"
#include "client_lib/files/format.h"
#include "client_lib/files/mtx.h"

// Also turns the default number of threads into a number.
static sp_status check_call(const char *path, int *threads, const uint64_t *reserved,
                            size_t reserved_bytes, Fault *fault) {
    if (!path)
        return fault_set(fault, SP_ERROR_INVALID, "the path is NULL");
    if (*threads < 0)
        return fault_set(fault, SP_ERROR_INVALID, "cannot use %d threads", *threads);
    for (size_t i = 0; i < reserved_bytes / sizeof *reserved; i++)
        if (reserved[i])
            return fault_set(fault, SP_ERROR_INVALID, "the options' reserved members must be zero");
    if (!*threads)
        *threads = parallel_cores();
    return SP_OK;
}

#define CHECK_CALL(path, options, fault) \
    check_call(path, &(options).threads, (options).reserved, sizeof(options).reserved, fault)

typedef struct Input {
    Source source;
    Text text;
} Input;

// Call input_close whether or not this fails.
static sp_status input_open(Input *input, const char *path, Fault *fault) {
    input->text.buffer = NULL;
    if (source_open(&input->source, path, fault) || format_check_input(&input->source, fault))
        return fault->error.status;
    return text_open(&input->text, &input->source, fault);
}

static void input_close(Input *input) {
    text_close(&input->text);
    source_close(&input->source);
}

sp_status spfile_read(const char *path, const spfile_read_options *options, sp_host_matrix *matrix,
                      spfile_error *error) {
    spfile_read_options settled = options ? *options : (spfile_read_options){0};
    Fault fault = {0};
    if (matrix)
        *matrix = (sp_host_matrix){0};
    else
        fault_set(&fault, SP_ERROR_INVALID, "the matrix is NULL");
    if (settled.type && !sp_type_name(settled.type))
        fault_set(&fault, SP_ERROR_INVALID, "%d is not a type", (int)settled.type);
    if (!fault.error.status && !CHECK_CALL(path, settled, &fault)) {
        Input input;
        if (!input_open(&input, path, &fault))
            mtx_read(&input.text, &settled, matrix, &fault);
        input_close(&input);
    }
    return fault_report(&fault, path, error);
}

int64_t spfile_line_of_entry(const char *path, int64_t entry) {
    // A pipe cannot be read again, and opening a FIFO would wait for a writer.
    struct stat status;
    if (!path || entry < 1 || stat(path, &status) || !S_ISREG(status.st_mode))
        return 0;
    Input input;
    int64_t line = 0;
    if (!input_open(&input, path, &(Fault){0}))
        line = mtx_line_of_entry(&input.text, entry - 1, parallel_cores());
    input_close(&input);
    return line;
}

sp_status spfile_check_output(const char *path, const spfile_write_options *options,
                              spfile_error *error) {
    spfile_write_options settled = options ? *options : (spfile_write_options){0};
    Fault fault = {0};
    if (!CHECK_CALL(path, settled, &fault))
        output_check(path, settled.replace, &fault);
    return fault_report(&fault, path, error);
}

sp_status spfile_write(const char *path, const sp_host_matrix *matrix,
                       const spfile_write_options *options, spfile_error *error) {
    spfile_write_options settled = options ? *options : (spfile_write_options){0};
    Fault fault = {0};
    Output output;
    if (!CHECK_CALL(path, settled, &fault) && !entries_check(matrix, &fault) &&
        !output_open(&output, path, settled.replace, &fault)) {
        mtx_write(&output, matrix, settled.threads, &fault);
        output_close(&output, &fault);
    }
    return fault_report(&fault, path, error);
}

#include "client_lib/operations.h"

#include <inttypes.h>

#include "client_lib/host_layout.h"
#include "proto/size.h"

void build_upload(Call *call, Error *error, const sp_host_matrix *host, const sp_options *options,
                  sp_matrix *result) {
    Wire__Upload *upload = CALL_BEGIN(call, error, upload, UPLOAD);
    upload->layout = &call->layout;
    upload->target = &call->target;
    call_give_matrix(call, options, USES_TARGET, result);
    if (call_require(call, host, "host"))
        host_describe(host, &call->layout, call->arrays, error);
}

void build_with_values(Call *call, Error *error, sp_matrix uploaded, const void *values,
                       sp_type type, int64_t count, const sp_options *options, sp_matrix *result) {
    Wire__Revalue *revalue = CALL_BEGIN(call, error, revalue, REVALUE);
    call_add_operand(call, uploaded);
    revalue->type = (Wire__Type)type;
    revalue->count = count;
    revalue->keep_as = (Wire__Type)call_give_matrix(call, options, USES_TYPE, result)->type;
    uint64_t bytes = size_times(count, sp_type_size(type));
    if (!sp_type_name(type))
        error_set(error, SP_ERROR_INVALID, "the values need a type, and %d is none", (int)type);
    else if (count < 0 || bytes > PAYLOAD_MAX_BYTES)
        error_set(error, SP_ERROR_INVALID, "a matrix cannot have %" PRId64 " values", count);
    else if (count && call_require(call, values, "values"))
        call->arrays[PART_VALUES] = (struct iovec){(void *)values, bytes};
}

void build_open(Call *call, Error *error, sp_matrix matrix, const sp_options *options,
                sp_matrix *result) {
    CALL_BEGIN(call, error, open, OPEN);
    call_add_operand(call, matrix);
    call_give_matrix(call, options, 0, result);
}

void build_convert(Call *call, Error *error, sp_matrix matrix, const sp_options *options,
                   sp_matrix *result) {
    CALL_BEGIN(call, error, open, OPEN)->target = &call->target;
    call_add_operand(call, matrix);
    call_give_matrix(call, options, USES_TARGET, result);
}

static Wire__Scalar *scalar_of(const sp_scalar *scalar, Wire__Scalar *room, Error *error) {
    if (!scalar)
        return NULL;
    CHECK_RESERVED(sp_scalar, scalar, error);
    wire__scalar__init(room);
    room->re = scalar->re;
    room->im = scalar->im;
    return room;
}

static bool add_if_given(Call *call, sp_matrix matrix) {
    if (is_given(matrix))
        call_add_operand(call, matrix);
    return is_given(matrix);
}

void build_multiply(Call *call, Error *error, sp_matrix a, sp_matrix b, const sp_options *options,
                    sp_matrix *result) {
    Wire__Multiply *multiply = CALL_BEGIN(call, error, multiply, MULTIPLY);
    call_add_operand(call, a);
    call_add_operand(call, b);
    options = call_give_matrix(call, options, USES_TARGET | USES_PRODUCT, result);
    multiply->target = &call->target;
    multiply->kernel = bytes_of(options->kernel);
    multiply->alpha = scalar_of(options->alpha, &call->alpha, error);
    multiply->beta = scalar_of(options->beta, &call->beta, error);
    multiply->has_addend = add_if_given(call, options->add);
    multiply->repeatable = options->repeatable;
    multiply->dry_run = options->dry_run;
    multiply->has_mask = add_if_given(call, options->mask);
    multiply->complement = options->complement;
    multiply->no_diagonal = options->no_diagonal;
    multiply->min = scalar_of(options->min, &call->min, error);
    multiply->top = options->top;
    if (options->dry_run && (result || options->name || options->temporary))
        error_set(error, SP_ERROR_INVALID,
                  "a dry run makes no matrix, so it takes neither a `result` nor a name");
}

void build_prepare(Call *call, Error *error, sp_matrix matrix, int64_t columns, sp_order order,
                   sp_info *info) {
    Wire__Prepare *prepare = CALL_BEGIN(call, error, prepare, PREPARE);
    call_add_operand(call, matrix);
    prepare->columns = columns;
    prepare->order = (Wire__Order)order;
    call->outputs.info = info;
}

// The caller's memory has one form, so nothing about it can be left "as stored".
static void check_given_memory(Call *call, sp_host_matrix *wanted) {
    if (wanted->format && wanted->format != SP_DENSE)
        error_set(
            call->error, SP_ERROR_INVALID,
            "sp_host_matrix.values is set, but only a dense matrix can be downloaded into it");
    wanted->format = SP_DENSE;
    wanted->order = wanted->order ? wanted->order : SP_ROW_ORDER;
    host_describe(wanted, &call->layout, (struct iovec[PART_COUNT]){0}, call->error);
}

void build_download_as(Call *call, Error *error, sp_matrix matrix, sp_host_matrix *host) {
    Wire__Download *download = CALL_BEGIN(call, error, download, DOWNLOAD);
    call_add_operand(call, matrix);
    if (!call_require(call, host, "host"))
        return;
    call->outputs.host = host;
    call->outputs.wanted = *host;
    sp_host_matrix *wanted = &call->outputs.wanted;
    CHECK_RESERVED(sp_host_matrix, wanted, error);
    if (wanted->symmetry)
        error_set(error, SP_ERROR_INVALID, "a matrix is downloaded whole, not as one triangle");
    if (wanted->values)
        check_given_memory(call, wanted);
    download->target =
        call_target(call, wanted->format, wanted->type, wanted->order, wanted->block);
    download->offset_bits = wanted->offset_bits;
    download->index_bits = wanted->index_bits;
    download->index_base = wanted->base;
}

void build_download(Call *call, Error *error, sp_matrix matrix, sp_host_matrix *host) {
    if (host)
        *host = (sp_host_matrix){0};
    build_download_as(call, error, matrix, host);
}

void build_remove(Call *call, Error *error, const char *name) {
    CALL_BEGIN(call, error, remove, REMOVE);
    if (call_require(call, name, "name"))
        call_add_operand(call, sp_by_name(name));
}

void build_list(Call *call, Error *error, sp_info **matrices, size_t *count) {
    CALL_BEGIN(call, error, list, LIST);
    call->outputs.listing = matrices;
    call->outputs.listing_count = count;
    if (call_require(call, matrices, "matrices") && call_require(call, count, "count")) {
        *matrices = NULL;
        *count = 0;
    }
}

void build_report(Call *call, Error *error, sp_server_info *info) {
    CALL_BEGIN(call, error, report, REPORT);
    call_require(call, info, "info");
    call->outputs.server = info;
}

void build_stop(Call *call, Error *error, sp_server_info *info) {
    CALL_BEGIN(call, error, stop, STOP);
    call->outputs.server = info;
}

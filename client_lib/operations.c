#include "client_lib/operations.h"

#include "client_lib/host.h"

void build_upload(Call *call, Error *error, const sp_host_matrix *host, const sp_options *options,
                  sp_matrix *result) {
    Wire__Upload *upload = CALL_BEGIN(call, error, upload, UPLOAD);
    upload->layout = &call->layout;
    upload->target = &call->target;
    call_give_matrix(call, options, USES_TARGET, result);
    if (call_require(call, host, "host"))
        host_describe(host, &call->layout, call->arrays, error);
}

void build_open(Call *call, Error *error, sp_matrix matrix, const sp_options *options,
                sp_matrix *result) {
    CALL_BEGIN(call, error, open, OPEN);
    call_add_operand(call, matrix);
    call_give_matrix(call, options, 0, result);
}

void build_spgemm(Call *call, Error *error, sp_matrix a, sp_matrix b, const sp_options *options,
                  sp_matrix *result) {
    Wire__Multiply *multiply = CALL_BEGIN(call, error, multiply, MULTIPLY);
    call_add_operand(call, a);
    call_add_operand(call, b);
    options = call_give_matrix(call, options, USES_KERNEL, result);
    multiply->kernel = bytes_of(options->kernel);
}

void build_download(Call *call, Error *error, sp_matrix matrix, sp_host_matrix *host) {
    CALL_BEGIN(call, error, download, DOWNLOAD);
    call_add_operand(call, matrix);
    call->outputs.host = host;
    if (call_require(call, host, "host"))
        *host = (sp_host_matrix){0};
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

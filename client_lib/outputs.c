#include "client_lib/outputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client_lib/host.h"

static void copy_label(char label[SP_LABEL_MAX], const char *text) {
    snprintf(label, SP_LABEL_MAX, "%s", text);
}

static void copy_info(const Wire__MatrixInfo *sent, double compute_ms, sp_info *info) {
    *info = (sp_info){
        .handle = sent->handle,
        .rows = sent->rows,
        .cols = sent->cols,
        .nnz = sent->nnz,
        .format = (sp_format)sent->format,
        .type = (sp_type)sent->type,
        .order = (sp_order)sent->order,
        .index_bits = (int)sent->index_bits,
        .bytes = sent->bytes,
        .expires_in_s = sent->expires_in_s,
        .compute_ms = compute_ms,
        .derived_count = (int)MIN(sent->n_derived, SP_DERIVED_MAX),
        .block = sent->block,
        .kernel_count = (int)MIN(sent->n_kernels, SP_KERNELS_MAX),
    };
    if (sent->name.len)
        memcpy(info->name, sent->name.data, MIN(sent->name.len, SP_NAME_MAX));
    for (int i = 0; i < info->derived_count; i++) {
        copy_label(info->derived[i].kind, sent->derived[i]->kind);
        info->derived[i].bytes = sent->derived[i]->bytes;
    }
    copy_label(info->kernel, sent->kernel);
    for (int i = 0; i < info->kernel_count; i++)
        copy_label(info->kernels[i], sent->kernels[i]);
}

static void copy_server_info(const Wire__ServerInfo *sent, sp_server_info *info) {
    *info = (sp_server_info){
        .pid = sent->pid,
        .uptime_s = sent->uptime_s,
        .memory_limit = sent->memory_limit,
        .memory_used = sent->memory_used,
        .memory_derived = sent->memory_derived,
        .names = sent->names,
        .connections = sent->connections,
    };
    copy_label(info->version, sent->version);
}

static sp_status copy_listing(const Wire__Result *result, const Outputs *outputs, Error *error) {
    if (!result->n_listing)
        return SP_OK;
    sp_info *listing = calloc(result->n_listing, sizeof *listing);
    if (!listing)
        return error_set(error, SP_ERROR_MEMORY, "there is no memory for a list of %zu matrices",
                         result->n_listing);
    for (size_t i = 0; i < result->n_listing; i++)
        copy_info(result->listing[i], 0, &listing[i]);
    *outputs->listing = listing;
    *outputs->listing_count = result->n_listing;
    return SP_OK;
}

sp_status outputs_deliver(sp_connection *connection, const Outputs *outputs,
                          const Wire__Result *result, double compute_ms) {
    if ((outputs->info && !result->matrix) || (outputs->server && !result->server))
        return connection_reject(connection, "a result without what was asked for");
    if (outputs->host && host_receive(connection, result->layout, &outputs->wanted, outputs->host))
        return connection->error.status;
    if (outputs->listing && copy_listing(result, outputs, &connection->error))
        return connection->error.status;
    if (outputs->info)
        copy_info(result->matrix, compute_ms, outputs->info);
    if (outputs->server)
        copy_server_info(result->server, outputs->server);
    return SP_OK;
}

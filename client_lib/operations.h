// The one definition of each operation. Each builds a call, with the arguments of the public
// function of the same name, and records a failure in `error`.
#ifndef CLIENT_LIB_OPERATIONS_H
#define CLIENT_LIB_OPERATIONS_H

#include "client_lib/call.h"

void build_upload(Call *call, Error *error, const sp_host_matrix *host, const sp_options *options,
                  sp_matrix *result);
void build_with_values(Call *call, Error *error, sp_matrix uploaded, const void *values,
                       sp_type type, int64_t count, const sp_options *options, sp_matrix *result);
void build_open(Call *call, Error *error, sp_matrix matrix, const sp_options *options,
                sp_matrix *result);
void build_convert(Call *call, Error *error, sp_matrix matrix, const sp_options *options,
                   sp_matrix *result);
void build_multiply(Call *call, Error *error, sp_matrix a, sp_matrix b, const sp_options *options,
                    sp_matrix *result);
void build_prepare(Call *call, Error *error, sp_matrix matrix, int64_t columns, sp_order order,
                   sp_info *info);
void build_download_as(Call *call, Error *error, sp_matrix matrix, sp_host_matrix *host);
void build_download(Call *call, Error *error, sp_matrix matrix, sp_host_matrix *host);
void build_remove(Call *call, Error *error, const char *name);
void build_list(Call *call, Error *error, sp_info **matrices, size_t *count);
void build_report(Call *call, Error *error, sp_server_info *info);
void build_stop(Call *call, Error *error, sp_server_info *info);

#endif

// The one definition of each operation. Each builds a call, with the arguments of the public
// function of the same name, and records a failure in `error`.
#ifndef CLIENT_LIB_OPERATIONS_H
#define CLIENT_LIB_OPERATIONS_H

#include "client_lib/call.h"

void build_upload(Call *call, Error *error, const sp_host_matrix *host, const sp_options *options,
                  sp_matrix *result);
void build_open(Call *call, Error *error, sp_matrix matrix, const sp_options *options,
                sp_matrix *result);
void build_spgemm(Call *call, Error *error, sp_matrix a, sp_matrix b, const sp_options *options,
                  sp_matrix *result);
void build_download(Call *call, Error *error, sp_matrix matrix, sp_host_matrix *host);
void build_remove(Call *call, Error *error, const char *name);
void build_list(Call *call, Error *error, sp_info **matrices, size_t *count);
void build_report(Call *call, Error *error, sp_server_info *info);
void build_stop(Call *call, Error *error, sp_server_info *info);

#endif

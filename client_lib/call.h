// One operation, ready to go: its step, its arrays, and where its outputs belong. A call is built
// without touching the socket, so it does not matter to it how or with what others it is sent.
//
// The builders record a failure in `error`, where the first one stays, and return nothing. A call
// points into itself, so it must not move once it is begun.
#ifndef CLIENT_LIB_CALL_H
#define CLIENT_LIB_CALL_H

#include "client_lib/connection.h"
#include "proto/layout.h"

enum { CALL_MAX_OPERANDS = 4 };

// The groups of sp_options that only some operations have a use for.
enum { USES_TYPE = 1, USES_FORM = 2, USES_TARGET = USES_TYPE | USES_FORM, USES_PRODUCT = 4 };

// What a reply fills in. NULL for each that is not wanted.
typedef struct Outputs {
    sp_info *info;
    sp_host_matrix *host;
    sp_host_matrix wanted; // the form of `host`
    sp_server_info *server;
    sp_info **listing;
    size_t *listing_count;
} Outputs;

typedef struct Call {
    Error *error;
    Wire__Step step;
    struct iovec arrays[PART_COUNT];
    sp_matrix *result; // NULL unless the connection is to hold the matrix
    Outputs outputs;

    // Room for what the step points to.
    Wire__Operand operands[CALL_MAX_OPERANDS], *operand_list[CALL_MAX_OPERANDS];
    Wire__Layout layout;
    Wire__Target target;
    Wire__Scalar alpha, beta, min;
    union {
        Wire__Upload upload;
        Wire__Revalue revalue;
        Wire__Download download;
        Wire__Open open;
        Wire__Multiply multiply;
        Wire__Prepare prepare;
        Wire__Remove remove;
        Wire__List list;
        Wire__Report report;
        Wire__Stop stop;
    } operation;
} Call;

// Begins a call of the operation that is `field` in a Step, and gives that message to fill in.
#define CALL_BEGIN(call, error, field, FIELD)                \
    (call_begin(call, error, WIRE__STEP__OPERATION_##FIELD), \
     wire__##field##__init(&(call)->operation.field),        \
     (call)->step.field = &(call)->operation.field)

void call_begin(Call *call, Error *error, Wire__Step__OperationCase operation);

void call_add_operand(Call *call, sp_matrix matrix);

// Fills in the call's `target`, and gives it.
Wire__Target *call_target(Call *call, sp_format format, sp_type type, sp_order order,
                          int64_t block);

// Says what becomes of the matrix that the call gives, and fills in `target`. Returns the options,
// or the defaults for NULL.
const sp_options *call_give_matrix(Call *call, const sp_options *options, unsigned uses,
                                   sp_matrix *result);

// Whether an optional operand is there.
static inline bool is_given(sp_matrix matrix) {
    return matrix.slot || matrix.handle || matrix.name || matrix.op;
}

// Fails if an argument is NULL, and says whether it is there.
static inline bool call_require(Call *call, const void *argument, const char *name) {
    if (!argument)
        error_set(call->error, SP_ERROR_INVALID, "the argument `%s` is NULL", name);
    return argument != NULL;
}

#endif

// One operation, ready to go: its step, its arrays, and where its outputs belong. A call is built
// without touching the socket, so it does not matter to it how or with what others it is sent.
//
// The builders record a failure in `error`, where the first one stays, and return nothing. A call
// points into itself, so it must not move once it is begun.
#ifndef CLIENT_LIB_CALL_H
#define CLIENT_LIB_CALL_H

#include "client_lib/connection.h"
#include "proto/layout.h"

enum { CALL_MAX_OPERANDS = 2 };

// The groups of sp_options that only some operations have a use for.
enum { USES_TARGET = 1, USES_KERNEL = 2 };

// NULL for each that is not wanted.
typedef struct Outputs {
    sp_matrix *matrix;
    sp_info *info;
    sp_host_matrix *host;
    sp_server_info *server;
    sp_info **listing;
    size_t *listing_count;
} Outputs;

typedef struct Call {
    Error *error;
    Wire__Step step;
    struct iovec arrays[PART_COUNT];
    Outputs outputs;

    // Room for what the step points to.
    Wire__Operand operands[CALL_MAX_OPERANDS], *operand_list[CALL_MAX_OPERANDS];
    Wire__Layout layout;
    Wire__Target target;
    union {
        Wire__Upload upload;
        Wire__Download download;
        Wire__Open open;
        Wire__Multiply multiply;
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

// Says what becomes of the matrix that the call gives, and fills in `target`. Returns the options,
// or the defaults for NULL.
const sp_options *call_give_matrix(Call *call, const sp_options *options, unsigned uses,
                                   sp_matrix *result);

// Fails if an argument is NULL, and says whether it is there.
bool call_require(Call *call, const void *argument, const char *name);

#endif

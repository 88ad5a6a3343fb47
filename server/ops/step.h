// An operation is defined once, as a step: a function from operands to a result and a reply.
#ifndef OPS_STEP_H
#define OPS_STEP_H

#include "server/ops/arena.h"
#include "server/ops/work.h"
#include "server/store/transaction.h"

enum { STEP_MAX_OPERANDS = 4 };

typedef struct Operand {
    Value *value;
    sp_op op;
    SeenName *name; // NULL unless it was reached by name
} Operand;

// What a step may know of the connection and the server that it runs for.
typedef struct Caller {
    bool may_stop;
    int64_t started_ns;
    const atomic_uint *connections;
} Caller;

typedef struct Step {
    const Wire__Step *wire;
    Operand operands[STEP_MAX_OPERANDS];
    Array *const *inputs; // the arrays that came with the request, by Part; NULL if empty
    const Caller *caller;
    Transaction *names;
    Arena *arena; // for the parts of the reply

    Wire__Result *reply;
    Matrix *result;
    Bundle *origin;   // of an uploaded result, for its slot to keep
    Kernel kernel;    // that computed the result
    Storage download; // if it has a format, its arrays follow the reply
    bool stops_server;
} Step;

// X(wire constant, name, operands besides an addend and a mask, gives a matrix)
#define OPERATIONS(X)               \
    X(UPLOAD, upload, 0, true)      \
    X(DOWNLOAD, download, 1, false) \
    X(OPEN, open, 1, true)          \
    X(MULTIPLY, multiply, 2, true)  \
    X(REVALUE, revalue, 1, true)    \
    X(PREPARE, prepare, 1, false)   \
    X(REMOVE, remove, 1, false)     \
    X(LIST, list, 0, false)         \
    X(REPORT, report, 0, false)     \
    X(STOP, stop, 0, false)

#define DECLARE_OPERATION(constant, name, ...) void op_##name(Work *work, Step *step);
OPERATIONS(DECLARE_OPERATION)
#undef DECLARE_OPERATION

typedef struct Operation {
    const char *name;
    size_t operands;
    bool gives_matrix;
    void (*run)(Work *work, Step *step);
} Operation;

// Checks that a step has the form that its operation asks for, and gives the sizes of its inputs.
const Operation *step_check(const Wire__Step *wire, uint64_t input_bytes[PART_COUNT], Error *error);

// A new message for the reply, or NULL and a failure.
void *step_message(Work *work, const Step *step, const ProtobufCMessageDescriptor *descriptor);

static inline const Storage *operand_storage(const Operand *operand) {
    return &operand->value->matrix->is;
}

// Of op(matrix).
int64_t operand_rows(const Operand *operand);
int64_t operand_cols(const Operand *operand);
sp_order operand_order(const Operand *operand); // if it is dense

// For messages: "A.T (3 x 4)", or without the shape.
typedef struct Label {
    char text[SP_NAME_MAX + 64];
} Label;
Label operand_name(const Operand *operand);
Label operand_label(const Operand *operand);

#endif

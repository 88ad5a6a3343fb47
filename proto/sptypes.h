// The closed sets that the server, the client library and their users share.
// Each set is one list: enums, names and dispatch all come from it. The numbers are the wire's.
#ifndef SPTYPES_H
#define SPTYPES_H

#include <stddef.h>

#define SP_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// X(constant, number, name)
#define SP_STATUSES(X)                                                                      \
    X(OK, 0, "ok")                                                                          \
    X(ERROR_INVALID, 1, "invalid")        /* an argument, an index or a value is wrong */   \
    X(ERROR_SHAPE, 2, "shape")            /* the operands' shapes do not fit together */    \
    X(ERROR_NOT_FOUND, 3, "not_found")    /* no such name, handle or slot */                \
    X(ERROR_EXISTS, 4, "exists")          /* the name or the output file is taken */        \
    X(ERROR_MEMORY, 5, "memory")          /* it does not fit */                             \
    X(ERROR_LIMIT, 6, "limit")            /* past a stated limit of size or count */        \
    X(ERROR_DENIED, 7, "denied")          /* a wrong token, or not this owner's to do */    \
    X(ERROR_PROTOCOL, 8, "protocol")      /* a malformed frame or message */                \
    X(ERROR_NO_SERVER, 9, "no_server")    /* nothing listens at the address */              \
    X(ERROR_CONNECTION, 10, "connection") /* the connection failed or was lost */           \
    X(ERROR_DEVICE, 11, "device")         /* the GPU or its driver failed */                \
    X(ERROR_DEPENDENCY, 12, "dependency") /* a request that this one builds on failed */    \
    X(ERROR_FILE, 13, "file")             /* a file is damaged, unreadable or unwritable */ \
    X(ERROR_CANCELLED, 14, "cancelled")   /* the request was stopped before it was done */  \
    X(ERROR_TIMEOUT, 15, "timeout")       /* the server did not answer in time */

// X(constant, number, name, bytes, is complex). A complex value is its real, then imaginary part.
#define SP_TYPES(X)           \
    X(F32, 1, "f32", 4, 0)    \
    X(F64, 2, "f64", 8, 0)    \
    X(C64, 3, "c64", 8, 1)    \
    X(C128, 4, "c128", 16, 1) \
    X(F16, 5, "f16", 2, 0)    \
    X(BF16, 6, "bf16", 2, 0)

// X(constant, number, name)
#define SP_FORMATS(X)                    \
    X(CSR, 1, "csr")                     \
    X(COO, 2, "coo")                     \
    X(DENSE, 3, "dense")                 \
    X(CSC, 4, "csc")                     \
    X(BSR, 5, "bsr")                     \
    X(BELL, 6, "bell") /* Blocked-ELL */ \
    X(SELL, 7, "sell") /* Sliced-ELL */

#define SP_ORDERS(X)       \
    X(ROW_ORDER, 1, "row") \
    X(COL_ORDER, 2, "col")

#define SP_SYMMETRIES(X)         \
    X(GENERAL, 0, "general")     \
    X(SYMMETRIC, 1, "symmetric") \
    X(SKEW, 2, "skew-symmetric") \
    X(HERMITIAN, 3, "hermitian")

// X(constant, number, suffix). One bit transposes and one conjugates, so ops compose by XOR.
#define SP_OPS(X)            \
    X(PLAIN, 0, "")          \
    X(TRANSPOSED, 1, ".T")   \
    X(CONJUGATED, 2, ".T.H") \
    X(ADJOINT, 3, ".H")

#define SP_ENUM_MEMBER(constant, number, ...) SP_##constant = (number),
typedef enum sp_status { SP_STATUSES(SP_ENUM_MEMBER) } sp_status;
typedef enum sp_type { SP_DEFAULT_TYPE, SP_TYPES(SP_ENUM_MEMBER) } sp_type;
typedef enum sp_format { SP_DEFAULT_FORMAT, SP_FORMATS(SP_ENUM_MEMBER) } sp_format;
typedef enum sp_order { SP_DEFAULT_ORDER, SP_ORDERS(SP_ENUM_MEMBER) } sp_order;
typedef enum sp_symmetry { SP_SYMMETRIES(SP_ENUM_MEMBER) } sp_symmetry;
typedef enum sp_op { SP_OPS(SP_ENUM_MEMBER) } sp_op;
#undef SP_ENUM_MEMBER

enum {
    SP_NAME_MAX = 128,    // bytes in a matrix's or an owner's name
    SP_MESSAGE_MAX = 1024 // bytes in an error message, with its NUL
};

// Each gives NULL, or 0, for a value that is not in its list.
SP_API const char *sp_status_name(sp_status status);
SP_API const char *sp_type_name(sp_type type);
SP_API const char *sp_format_name(sp_format format);
SP_API const char *sp_order_name(sp_order order);
SP_API const char *sp_symmetry_name(sp_symmetry symmetry);
SP_API const char *sp_op_suffix(sp_op op);
SP_API size_t sp_type_size(sp_type type);
SP_API int sp_type_is_complex(sp_type type);

#ifdef __cplusplus
}
#endif
#endif

// Names and sizes for the lists in sptypes.h, and proof that the schema numbers them alike.
#include "proto/sptypes.h"

#include "spserver.pb-c.h"

#define NAME_CASE(constant, number, name) \
    case (number):                        \
        return (name);
#define TYPE_NAME_CASE(constant, number, name, ...) NAME_CASE(constant, number, name)
#define DEFINE_NAMES(function, Enum, LIST, CASE) \
    const char *function(Enum value) {           \
        switch ((int)value) {                    \
            LIST(CASE)                           \
        default:                                 \
            return NULL;                         \
        }                                        \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
DEFINE_NAMES(sp_status_name, sp_status, SP_STATUSES, NAME_CASE)
DEFINE_NAMES(sp_type_name, sp_type, SP_TYPES, TYPE_NAME_CASE)
DEFINE_NAMES(sp_format_name, sp_format, SP_FORMATS, NAME_CASE)
DEFINE_NAMES(sp_order_name, sp_order, SP_ORDERS, NAME_CASE)
DEFINE_NAMES(sp_symmetry_name, sp_symmetry, SP_SYMMETRIES, NAME_CASE)
DEFINE_NAMES(sp_op_suffix, sp_op, SP_OPS, NAME_CASE)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#define TYPE_TRAITS(constant, number, name, bytes, complex) [number] = {bytes, complex},
static const struct {
    size_t bytes;
    int is_complex;
} traits[] = {SP_TYPES(TYPE_TRAITS)};

size_t sp_type_size(sp_type type) {
    return sp_type_name(type) ? traits[type].bytes : 0;
}

int sp_type_is_complex(sp_type type) {
    return sp_type_name(type) && traits[type].is_complex;
}

#define SAME_NUMBER(wire, number) \
    _Static_assert((wire) == (number), #wire " differs from sptypes.h");
#define SAME_STATUS(constant, number, ...) SAME_NUMBER(WIRE__STATUS__##constant, number)
#define SAME_TYPE(constant, number, ...) SAME_NUMBER(WIRE__TYPE__##constant, number)
#define SAME_FORMAT(constant, number, ...) SAME_NUMBER(WIRE__FORMAT__##constant, number)
#define SAME_ORDER(constant, number, ...) SAME_NUMBER(WIRE__ORDER__##constant, number)
#define SAME_SYMMETRY(constant, number, ...) SAME_NUMBER(WIRE__SYMMETRY__##constant, number)
#define SAME_OP(constant, number, ...) SAME_NUMBER(WIRE__OP__##constant, number)
SP_STATUSES(SAME_STATUS)
SP_TYPES(SAME_TYPE)
SP_FORMATS(SAME_FORMAT)
SP_ORDERS(SAME_ORDER)
SP_SYMMETRIES(SAME_SYMMETRY)
SP_OPS(SAME_OP)

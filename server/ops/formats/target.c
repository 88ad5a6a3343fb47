#include "server/ops/formats/target.h"

Target target_like(const Storage *storage) {
    return (Target){storage->format, storage->values.type,
                    storage->order ? storage->order : SP_ROW_ORDER, storage->block};
}

Target target_of(Work *work, const Wire__Target *asked, Target usual) {
    if (!asked)
        return usual;
    Target target = {asked->format ? (sp_format)asked->format : usual.format,
                     asked->type ? (sp_type)asked->type : usual.type,
                     asked->order ? (sp_order)asked->order : usual.order, asked->block};
    const char *format = sp_format_name(target.format);
    if (!format)
        work_fail(work, SP_ERROR_INVALID, "%d is not a format", (int)target.format);
    else if (!sp_type_name(target.type))
        work_fail(work, SP_ERROR_INVALID, "%d is not a type", (int)target.type);
    else if (!sp_order_name(target.order))
        work_fail(work, SP_ERROR_INVALID, "%d is not an order", (int)target.order);
    else if (asked->order && target.format != SP_DENSE)
        work_fail(work, SP_ERROR_INVALID,
                  "only a dense matrix has an order, and this one would be %s", format);
    else if (asked->block && !format_is_padded(target.format))
        work_fail(work, SP_ERROR_INVALID,
                  "only bsr, bell and sell have a block, and this matrix would be %s", format);
    else if (asked->block)
        block_check(asked->block, work->task.error);
    else if (format_is_padded(target.format) &&
             (target.format == SP_SELL) == (usual.format == SP_SELL))
        target.block = usual.block;
    return target;
}

#include "server/ops/describe.h"

#include <stdio.h>
#include <string.h>

#include "server/ops/products/product.h"

enum { MOST_FORMS = 32, MOST_KIND_BYTES = 64 };

Wire__MatrixInfo *describe_storage(Work *work, const Step *step, const Storage *is) {
    Wire__MatrixInfo *info =
        work_failed(work) ? NULL : step_message(work, step, &wire__matrix_info__descriptor);
    if (!info)
        return NULL;
    info->rows = is->rows;
    info->cols = is->cols;
    info->nnz = is->nnz;
    info->format = (Wire__Format)is->format;
    info->type = (Wire__Type)is->values.type;
    info->order = (Wire__Order)is->order;
    info->block = is->block;
    info->index_bits = storage_index_bits(is);
    info->bytes = storage_bytes(is);
    info->kernel = (char *)kernel_name(step->kernel);
    return info;
}

static void add_form(Work *work, const Step *step, Wire__MatrixInfo *info, const char *path,
                     uint64_t bytes) {
    if (!info->derived)
        info->derived = arena_take(step->arena, MOST_FORMS * sizeof(void *), work->task.error);
    Wire__DerivedForm *form = step_message(work, step, &wire__derived_form__descriptor);
    char *kind = arena_take(step->arena, MOST_KIND_BYTES, work->task.error);
    if (work_failed(work) || info->n_derived == MOST_FORMS)
        return;
    snprintf(kind, MOST_KIND_BYTES, "%s", path);
    form->kind = kind;
    form->bytes = bytes;
    info->derived[info->n_derived++] = form;
}

// A matrix of no bytes is only a view, such as CSC's transpose. It is left out, but not its forms.
static void add_forms(Work *work, const Step *step, Wire__MatrixInfo *info, Matrix *matrix,
                      const char *parent) {
    for (DerivedKind kind = 0; kind < DERIVED_KIND_COUNT; kind++) {
        Derived *places[] = {&matrix->derived[kind], &matrix->pattern->derived[kind]};
        for (int i = 0; i < 2; i++) {
            uint64_t bytes;
            void *form = derived_peek(&work->memory->derived, places[i], &bytes);
            if (!form)
                continue;
            char path[MOST_KIND_BYTES];
            snprintf(path, sizeof path, "%s%s%s", parent, *parent ? "/" : "",
                     derived_kind_name(kind));
            if (bytes || !derived_kind_is_matrix(kind))
                add_form(work, step, info, path, bytes);
            if (derived_kind_is_matrix(kind))
                add_forms(work, step, info, form, path);
            object_release(form, work->task.stream);
        }
    }
}

static void add_kernels(Work *work, const Step *step, Wire__MatrixInfo *info, const Storage *is) {
    info->kernels = arena_take(step->arena, KERNEL_COUNT * sizeof(char *), work->task.error);
    if (!info->kernels)
        return;
    for (const Kernel *kernel = work->backend->dense->spmm_kernels; *kernel; kernel++)
        info->kernels[info->n_kernels++] = (char *)kernel_name(*kernel);
    for (Kernel kernel = KERNEL_TENSOR; kernel_is_tensor(kernel) && suits_tensor_cores(work, is);
         kernel++)
        info->kernels[info->n_kernels++] = (char *)kernel_name(kernel);
}

Wire__MatrixInfo *describe_value(Work *work, const Step *step, const Value *value,
                                 const Binding *binding) {
    Matrix *matrix = value->matrix;
    size_t name_length = binding ? strlen(binding->name) : 0;
    Wire__MatrixInfo *info = describe_storage(work, step, &matrix->is);
    uint8_t *name = arena_take(step->arena, name_length, work->task.error);
    if (!info || !name)
        return NULL;
    if (binding) {
        info->name = (ProtobufCBinaryData){name_length, memcpy(name, binding->name, name_length)};
        info->expires_in_s = binding->expires_in_s;
    }
    info->handle = value->handle;
    if (step->kernel) // a product, which is new
        return info;
    info->kernel = (char *)kernel_name(matrix->last_kernel);
    add_forms(work, step, info, matrix, "");
    if (step->wire->operation_case == WIRE__STEP__OPERATION_OPEN && matrix->is.format != SP_DENSE)
        add_kernels(work, step, info, &matrix->is);
    return info;
}

#include "tests/server/problem.h"

#include <inttypes.h>
#include <stdio.h>

Kind kind_at(int number) {
    Kind kind = {.format = TAKE(&number, all_formats)};
    kind.type = TAKE(&number, all_types);
    kind.op = TAKE(&number, all_ops);
    return kind;
}

Kind random_kind(Random *random, sp_format format) {
    Kind kind = kind_at((int)random_below(random, KIND_COUNT));
    kind.format = format;
    return kind;
}

static sp_order order_behind(sp_op op, sp_order order) {
    return (order == SP_COL_ORDER) != !!(op & SP_TRANSPOSED) ? SP_COL_ORDER : SP_ROW_ORDER;
}

// Settles what the kind leaves open, and gives the form of the matrix behind its op.
static sp_host_matrix choose_form(Random *random, Kind *kind, const Reference *stored) {
    sp_host_matrix form = random_form(random, kind->format, kind->type, stored);
    form.rows = stored->rows;
    form.cols = stored->cols;
    form.block = kind->block = kind->block ? kind->block : form.block;
    if (kind->format == SP_DENSE) {
        kind->order = kind->order ? kind->order : PICK(random, all_orders);
        form.order = order_behind(kind->op, kind->order);
        if (form.leading)
            form.leading = 1 + (form.order == SP_COL_ORDER ? form.rows : form.cols);
    }
    return form;
}

Operand operand_of(Random *random, const Reference *value, Kind kind) {
    Reference stored = reference_apply(value, kind.op);
    sp_host_matrix form = choose_form(random, &kind, &stored);
    Operand operand = {.matrix = upload_as(&stored, form, &(sp_options){.format = kind.format}),
                       .kind = kind,
                       .entries = reference_held_as(value, kind.format, kind.block)};
    operand.matrix.op = kind.op;
    reference_round(&operand.entries, kind.type);
    reference_free(&stored);
    return operand;
}

Operand random_operand(Random *random, int64_t rows, int64_t cols, Kind kind) {
    Reference value = kind.format == SP_DENSE ? matrix_of_ones(rows, cols)
                                              : ragged_matrix(random, rows, cols, cols);
    randomize(random, &value, kind.type);
    Operand operand = operand_of(random, &value, kind);
    reference_free(&value);
    return operand;
}

static Reference rows_that_meet(Random *random, const Reference *a, int64_t width, sp_type type) {
    Reference x = {.rows = a->cols, .cols = width};
    bool *met = allocate(a->cols, sizeof *met);
    for (int64_t k = 0; k < a->count; k++)
        met[a->entries[k].col] = true;
    for (int64_t row = 0; row < x.rows; row++)
        for (int64_t col = 0; met[row] && col < width; col++)
            reference_add(&x, row, col, random_value(random, type));
    free(met);
    return x;
}

// It fills the array itself, so that millions of rows that nothing meets cost little.
Operand partner_of(Random *random, const Operand *a, int64_t width, Kind kind) {
    Reference x = rows_that_meet(random, &a->entries, width, kind.type);
    bool flip = kind.op & SP_TRANSPOSED;
    Reference shape = {.rows = flip ? x.cols : x.rows, .cols = flip ? x.rows : x.cols};
    kind.format = SP_DENSE;
    sp_host_matrix host = choose_form(random, &kind, &shape);
    void *values = allocate_spoiled(host_value_count(&host), sp_type_size(kind.type));
    host.values = values;
    for (int64_t k = 0; k < x.count; k++) {
        Entry entry = x.entries[k];
        value_put(values, kind.type,
                  host_position(&host, flip ? entry.col : entry.row, flip ? entry.row : entry.col),
                  kind.op & SP_CONJUGATED ? conjl(entry.value) : entry.value);
    }
    Operand operand = {.kind = kind, .entries = x};
    assert_ok(sp_upload(db, &host, NULL, &operand.matrix));
    operand.matrix.op = kind.op;
    sp_host_free(&host);
    return operand;
}

Operand csr_operand(const Reference *value, sp_type type) {
    return (Operand){.matrix = upload(value, type),
                     .kind = {.format = SP_CSR, .type = type},
                     .entries = reference_apply(value, SP_PLAIN)};
}

Operand operand_revalued(Random *random, const Operand *operand, sp_type type) {
    Operand next = {.kind = operand->kind, .entries = reference_apply(&operand->entries, SP_PLAIN)};
    next.kind.type = type;
    randomize(random, &next.entries, type);
    // CSC sends its values in the order of its transpose.
    Reference sent = reference_apply(
        &next.entries, next.kind.op ^ (next.kind.format == SP_CSC ? SP_TRANSPOSED : SP_PLAIN));
    sp_matrix uploaded = operand->matrix;
    uploaded.op = SP_PLAIN;
    next.matrix = with_values(uploaded, &sent, type);
    next.matrix.op = next.kind.op;
    reference_free(&sent);
    return next;
}

void operand_transpose(Operand *operand) {
    Reference transpose = reference_apply(&operand->entries, SP_TRANSPOSED);
    reference_free(&operand->entries);
    operand->entries = transpose;
    operand->matrix = sp_transposed(operand->matrix);
    operand->kind.op = operand->matrix.op;
    operand->kind.order = order_behind(SP_TRANSPOSED, operand->kind.order);
}

void operand_free(Operand *operand) {
    release(operand->matrix);
    reference_free(&operand->entries);
}

static Value value_of(const sp_scalar *scalar) {
    return scalar ? __builtin_complex(scalar->re, scalar->im) : 1;
}

sp_type problem_type(const Problem *problem) {
    const sp_options *options = &problem->options;
    sp_type type = promoted(problem->a->kind.type, problem->b->kind.type);
    if (problem->add)
        type = promoted(type, problem->add->kind.type);
    if (cimagl(value_of(options->alpha)) != 0 || cimagl(value_of(options->beta)) != 0)
        type = promoted(type, SP_C64);
    return options->type ? options->type : type;
}

Reference problem_sum(const Problem *problem) {
    Value alpha = value_of(problem->options.alpha), beta = value_of(problem->options.beta);
    Reference product = reference_product(&problem->a->entries, &problem->b->entries);
    if (alpha != 1)
        reference_scale(&product, alpha);
    if (!problem->add || beta == 0)
        return product;
    Reference addend = reference_apply(&problem->add->entries, SP_PLAIN);
    reference_scale(&addend, beta);
    Reference sum = reference_sum(&product, &addend);
    reference_free(&product);
    reference_free(&addend);
    return sum;
}

typedef struct Text {
    char text[96];
} Text;

static Text text_of(const Operand *operand) {
    Text out = {"none"};
    if (operand) {
        const Kind *kind = &operand->kind;
        snprintf(out.text, sizeof out.text, "%" PRId64 "x%" PRId64 " %s/%" PRId64 " %s%s %s",
                 operand->entries.rows, operand->entries.cols, sp_format_name(kind->format),
                 kind->block, sp_type_name(kind->type), sp_op_suffix(kind->op),
                 kind->format == SP_DENSE ? sp_order_name(kind->order) : "");
    }
    return out;
}

static void note_problem(const Problem *problem) {
    const sp_options *options = &problem->options;
    Value alpha = value_of(options->alpha), beta = value_of(options->beta);
    note_case("%Lg%+Lgi (%s) (%s) + %Lg%+Lgi (%s), kernel %s, mask (%s)%s%s%s, top %" PRId64 "%s",
              creall(alpha), cimagl(alpha), text_of(problem->a).text, text_of(problem->b).text,
              creall(beta), cimagl(beta), text_of(problem->add).text,
              options->kernel ? options->kernel : "any", text_of(problem->mask).text,
              options->complement ? ", complement" : "",
              options->no_diagonal ? ", no diagonal" : "", options->min ? ", min" : "",
              options->top, options->repeatable ? ", repeatable" : "");
}

sp_status problem_try(const Problem *problem, sp_info *info, sp_matrix *result) {
    sp_options options = problem->options;
    options.info = info;
    if (problem->add)
        options.add = problem->add->matrix;
    if (problem->mask)
        options.mask = problem->mask->matrix;
    note_problem(problem);
    return sp_multiply(db, problem->a->matrix, problem->b->matrix, &options, result);
}

static bool is_dense(const Operand *operand) {
    return operand && operand->kind.format == SP_DENSE;
}

// The default where the rules name none.
static sp_order problem_order(const Problem *problem) {
    return problem->options.order ? problem->options.order
           : is_dense(problem->b) ? problem->b->kind.order
           : is_dense(problem->a) ? problem->a->kind.order
                                  : SP_DEFAULT_ORDER;
}

void assert_result(const Problem *problem, sp_matrix result, const sp_info *info,
                   const Reference *expected) {
    bool dense = is_dense(problem->a) || is_dense(problem->b) || is_dense(problem->add);
    sp_format format = problem->options.format ? problem->options.format
                       : dense                 ? SP_DENSE
                                               : SP_CSR;
    assert_stored(result, format, problem_type(problem), expected);
    sp_order order = problem_order(problem);
    if (format == SP_DENSE && order && order != info->order && info->rows > 1 && info->cols > 1)
        ck_abort_msg("%sthe result should be in %s order", noted_case(), sp_order_name(order));
    release(result);
}

sp_info assert_gives(const Problem *problem, const Reference *expected) {
    sp_info info;
    sp_matrix result;
    assert_ok(problem_try(problem, &info, &result));
    assert_result(problem, result, &info, expected);
    return info;
}

sp_info assert_solves(const Problem *problem) {
    Reference expected = problem_sum(problem);
    sp_info info = assert_gives(problem, &expected);
    reference_free(&expected);
    return info;
}

void assert_foretold(Problem problem, const sp_info *real) {
    sp_info info;
    uint64_t before = stored_bytes();
    problem.options.dry_run = true;
    assert_ok(problem_try(&problem, &info, NULL));
    ck_assert_msg(info.nnz == real->nnz && info.bytes == real->bytes,
                  "%sa dry run gives %" PRId64 " entries in %" PRIu64 " bytes, not %" PRId64
                  " in %" PRIu64,
                  noted_case(), info.nnz, info.bytes, real->nnz, real->bytes);
    ck_assert_msg(info.rows == real->rows && info.cols == real->cols &&
                      info.format == real->format && info.type == real->type &&
                      info.order == real->order && info.block == real->block &&
                      info.index_bits == real->index_bits && !info.handle,
                  "%sa dry run gives another form, or a handle", noted_case());
    ck_assert_uint_eq(stored_bytes(), before);
}

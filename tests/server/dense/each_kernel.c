#include <stdio.h>
#include <string.h>

#include "tests/server/dense/cases.h"

static int *runs_of(Tally *tally, const char *name) {
    for (int i = 0; i < tally->count; i++)
        if (strcmp(tally->kernels[i].name, name) == 0)
            return &tally->kernels[i].runs;
    ck_assert_int_lt(tally->count, SP_KERNELS_MAX);
    snprintf(tally->kernels[tally->count].name, SP_LABEL_MAX, "%s", name);
    return &tally->kernels[tally->count++].runs;
}

int tally_runs(Tally *tally, const char *name) {
    return *runs_of(tally, name);
}

void assert_all_ran(const Tally *tally) {
    ck_assert_msg(tally->count > 0, "no kernel is listed");
    for (int i = 0; i < tally->count; i++) {
        const char *name = tally->kernels[i].name;
        bool is_excused = tally->excuses_cusparse && strstr(name, "cusparse");
        ck_assert_msg(tally->kernels[i].runs > 0 || is_excused, "%s is listed, but never applied",
                      name);
    }
}

static bool try_forced(const Problem *problem, const Reference *expected) {
    const char *kernel = problem->options.kernel;
    sp_info info;
    sp_matrix result;
    sp_status status = problem_try(problem, &info, &result);
    if (status) {
        assert_refused(status, SP_ERROR_INVALID, "does not apply");
        ck_assert_str_ne(kernel, "general");
        return false;
    }
    ck_assert_msg(strcmp(info.kernel, kernel) == 0, "%s\"%s\" ran", noted_case(), info.kernel);
    assert_result(problem, result, &info, expected);
    return true;
}

void assert_each_kernel(Problem problem, Tally *tally) {
    sp_matrix sparse = (problem.a->kind.format == SP_DENSE ? problem.b : problem.a)->matrix;
    sparse.op = SP_PLAIN;
    sp_info listing = describe(sparse);
    Reference expected = problem_sum(&problem);
    assert_gives(&problem, &expected);
    for (int i = 0; i < listing.kernel_count; i++) {
        problem.options.kernel = listing.kernels[i];
        *runs_of(tally, listing.kernels[i]) += try_forced(&problem, &expected);
    }
    ck_assert_int_gt(tally_runs(tally, "general"), 0);
    reference_free(&expected);
}

void assert_each_kernel_at(Random *random, const Operand *a, int64_t width, sp_order order,
                           Tally *tally) {
    sp_type type = a->kind.type;
    sp_op op = random_below(random, 4) ? SP_PLAIN : PICK(random, all_ops);
    Operand x = partner_of(random, a, width, (Kind){.type = type, .op = op, .order = order});
    Problem problem = {.a = a, .b = &x};
    if (random_below(random, 4) == 0)
        problem.options.order = PICK(random, all_orders);
    if (random_below(random, 3)) {
        assert_each_kernel(problem, tally);
    } else {
        Operand c = random_operand(random, a->entries.rows, width,
                                   (Kind){.format = SP_DENSE, .type = type});
        problem.add = &c;
        problem.options.alpha = SP_SCALAR(-0.3, sp_type_is_complex(type) ? 2 : 0);
        problem.options.beta = SP_SCALAR(1.7, sp_type_is_complex(type) ? -1 : 0);
        assert_each_kernel(problem, tally);
        operand_free(&c);
    }
    operand_free(&x);
}

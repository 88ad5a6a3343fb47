// Dense times dense, by each kernel and in every mix of orders.
#include "tests/server/dense/cases.h"

// Rows, inner size and columns. The long inner sizes are summed in parts.
static const int64_t shapes[][3] = {{37, 21, 45}, {1, 9001, 1}, {3, 1500, 2},
                                    {19, 1, 23},  {1, 17, 40},  {40, 17, 1}};

static void assert_kernel_solves(Problem problem, const char *kernel) {
    problem.options.kernel = kernel;
    sp_info info = assert_solves(&problem);
    ck_assert_str_eq(info.kernel, kernel);
}

START_TEST(dense_times_dense) {
    Random random = {_i};
    Kind kind = {.format = SP_DENSE, .type = all_types[_i]};
    const sp_scalar *alpha = SP_SCALAR(0.5, sp_type_is_complex(kind.type)), *beta = SP_SCALAR(-3);
    for (int number = 0; number < 8 * COUNT_OF(shapes); number++) {
        int rest = number;
        kind.order = TAKE(&rest, all_orders);
        const int64_t *shape = shapes[number / 8];
        Operand a = random_operand(&random, shape[0], shape[1], kind);
        kind.order = TAKE(&rest, all_orders);
        Operand b = random_operand(&random, shape[1], shape[2], kind);
        Operand c = random_operand(&random, shape[0], shape[2], kind);
        Problem problem = {.a = &a, .b = &b, .options.order = TAKE(&rest, all_orders)};
        if (random_below(&random, 2)) {
            problem.add = &c;
            problem.options.alpha = alpha;
            problem.options.beta = beta;
        }
        assert_kernel_solves(problem, "general");
        if (on_gpu())
            assert_kernel_solves(problem, "cublas");
        problem.options.kernel = "rows";
        assert_refused(problem_try(&problem, NULL, NULL), SP_ERROR_INVALID, "does not apply");
        operand_free(&a);
        operand_free(&b);
        operand_free(&c);
    }
}
END_TEST

void add_gemm_tests(TCase *tests) {
    tcase_add_loop_test(tests, dense_times_dense, 0, COUNT_OF(all_types));
}

// Numbers are read to the nearest f64, and come back from a file with the same bits.
#include <math.h>

#include "tests/files/fixture.h"
#include "tests/support/random.h"

static const struct {
    const char *field, *text;
    double value;
} numbers[] = {
    {"real", "-0", -0.0},
    {"real", "0.1", 0.1},
    {"real", "9007199254740993", 0x1p53},
    {"real", "+9007199254740993.000000000000000000000000000000000000000000000000000000000001D0",
     0x1p53 + 2},
    {"real", "1.7976931348623157e308", DBL_MAX},
    {"real", "4.9D-324", DBL_TRUE_MIN},
    {"real", "1e-999", 0.0},
    {"real", "-1D-99999999999999999999", -0.0},
    {"real", "+Inf", INFINITY},
    {"real", "-INFINITY", -INFINITY},
    {"real", "NaN", NAN},
    {"real", "-nan(ind)", -NAN},
    {"integer", "9007199254740992", 0x1p53},
    {"integer", "-009223372036854775808", -0x1p63},
    {"integer", "+18446744073709551616", 0x1p64},
};

START_TEST(text_gives_the_nearest_value) {
    char text[256];
    snprintf(text, sizeof text, "%%%%MatrixMarket vector array %s general\n1\n%s",
             numbers[_i].field, numbers[_i].text);
    sp_host_matrix matrix = must_read_text(text);
    ck_assert_mem_eq(matrix.values, &numbers[_i].value, sizeof(double));
    sp_host_free(&matrix);
}
END_TEST

START_TEST(naming_a_type_allows_rounding) {
    put_text("a", BANNER("array integer general") "1 1\n18446744073709551615\n");
    sp_host_matrix matrix;
    ck_assert_int_eq(spfile_read("a", &(spfile_read_options){.type = SP_F32}, &matrix, NULL),
                     SP_OK);
    ck_assert(matrix.type == SP_F64 && value_at(matrix.values, SP_F64, 0) == 0x1p64);
    sp_host_free(&matrix);
}
END_TEST

enum { COUNT = 100000 };

// Gives the doubles that the file of these numbers holds. A complex type takes them in pairs.
static sp_host_matrix round_trip(const void *values, sp_type type) {
    sp_host_matrix matrix = {.format = SP_DENSE,
                             .type = type,
                             .rows = COUNT / (1 + sp_type_is_complex(type)),
                             .cols = 1,
                             .values = values};
    must_write("a.mtx", &matrix, 0);
    return must_read("a.mtx", 0);
}

START_TEST(doubles_keep_their_bits) {
    static uint64_t bits[COUNT] = {0x8000000000000000, 1,
                                   0x000fffffffffffff, 0x0010000000000000,
                                   0x7fefffffffffffff, 0x7ff0000000000000,
                                   0xfff0000000000000, 0x7ff8000000000000,
                                   0xfff8000000000000, 0x7ff00000000007a2,
                                   0xffffffffffffffff, 0x8010000000000001};
    Random random = {2};
    for (int k = 16; k < COUNT; k++)
        bits[k] = random_bits(&random);
    sp_host_matrix back = round_trip(bits, _i ? SP_C128 : SP_F64);
    ck_assert(!memcmp(back.values, bits, sizeof bits));
    sp_host_free(&back);
}
END_TEST

START_TEST(floats_keep_their_bits_through_f64) {
    enum { QUIET = 1 << 22 };
    // The shortest digits of the first, 7.038531e-26, give the next float by way of a double.
    static union {
        uint32_t bits;
        float value;
    } floats[COUNT] = {{0x15ae43fd}, {0x95ae43fd}, {0x80000000}, {1},
                       {0x7f7fffff}, {0xff800000}, {0x7fc00000}, {0xffc00123}};
    Random random = {3};
    for (int k = 16; k < COUNT; k++) {
        floats[k].bits = (uint32_t)random_bits(&random);
        floats[k].bits |= isnan(floats[k].value) ? QUIET : 0; // as narrowing would
    }
    sp_host_matrix back = round_trip(floats, _i ? SP_C64 : SP_F32);
    for (int k = 0; k < COUNT; k++) {
        __typeof__(*floats) narrowed = {.value = (float)((const double *)back.values)[k]};
        if (narrowed.bits != floats[k].bits)
            ck_abort_msg("%08x came back as %08x", floats[k].bits, narrowed.bits);
    }
    sp_host_free(&back);
}
END_TEST

void add_number_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "numbers");
    tcase_add_loop_test(tests, text_gives_the_nearest_value, 0, COUNT_OF(numbers));
    tcase_add_test(tests, naming_a_type_allows_rounding);
    tcase_add_loop_test(tests, doubles_keep_their_bits, 0, 2);
    tcase_add_loop_test(tests, floats_keep_their_bits_through_f64, 0, 2);
}

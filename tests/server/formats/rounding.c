// Changes of type round to nearest even, once.
#include <math.h>

#include "tests/server/formats/cases.h"

enum { PATTERNS = 1 << 16 };

static const sp_type half_types[] = {SP_F16, SP_BF16};

static sp_matrix upload_row(const void *values, int64_t count, sp_type type, sp_type keep_as) {
    sp_host_matrix host = {
        .format = SP_DENSE, .type = type, .rows = 1, .cols = count, .values = values};
    sp_matrix row;
    assert_ok(sp_upload(db, &host, &(sp_options){.type = keep_as}, &row));
    return row;
}

// Unlike the usual comparison, it tells -0 from 0.
static void assert_rounded(sp_matrix matrix, const double *exact, int64_t count) {
    sp_host_matrix host = download(matrix);
    ck_assert_int_eq(host.cols, count);
    for (int64_t k = 0; k < count; k++) {
        double complex found = value_at(host.values, host.type, k);
        double wanted = (double)creall(value_round(exact[k], host.type));
        bool same = creal(found) == wanted && !signbit(creal(found)) == !signbit(wanted);
        if (cimag(found) != 0 || !(same || (isnan(wanted) && isnan(creal(found)))))
            ck_abort_msg("%a in %s is %a, not %a", exact[k], sp_type_name(host.type), creal(found),
                         wanted);
    }
    sp_host_free(&host);
}

START_TEST(the_tests_own_rounding_gives_known_bits) {
    static const struct {
        double value;
        uint16_t f16, bf16;
    } samples[] = {
        {1, 0x3c00, 0x3f80},        {-2.5, 0xc100, 0xc020},      {0.1, 0x2e66, 0x3dcd},
        {65504, 0x7bff, 0x4780},    {65520, 0x7c00, 0x4780},     {2049, 0x6800, 0x4500},
        {2051, 0x6802, 0x4500},     {0x1p-24, 0x0001, 0x3380},   {0x1p-25, 0x0000, 0x3300},
        {0x1p-133, 0x0000, 0x0001}, {-INFINITY, 0xfc00, 0xff80}, {-0.0, 0x8000, 0x8000},
    };
    for (int i = 0; i < COUNT_OF(samples); i++) {
        ck_assert_uint_eq(half_bits(samples[i].value, SP_F16), samples[i].f16);
        ck_assert_uint_eq(half_bits(samples[i].value, SP_BF16), samples[i].bf16);
    }
}
END_TEST

// All but those that would overflow, as some of bf16 do in f16.
START_TEST(every_16_bit_pattern_in_every_type) {
    int rest = _i, count = 0;
    sp_type from = TAKE(&rest, half_types), to = TAKE(&rest, all_types);
    uint16_t *bits = allocate(PATTERNS, sizeof *bits);
    double *exact = allocate(PATTERNS, sizeof *exact);
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        bits[count] = (uint16_t)pattern;
        exact[count] = half_value(bits[count], from);
        count += !isfinite(exact[count]) || isfinite(creall(value_round(exact[count], to)));
    }
    ck_assert(count == PATTERNS || (from == SP_BF16 && to == SP_F16));
    sp_matrix converted = convert(upload_row(bits, count, from, from), (sp_options){.type = to});
    assert_rounded(converted, exact, count);
    if (!type_is_half(to))
        assert_rounded(convert(converted, (sp_options){.type = from}), exact, count);
    free(bits);
    free(exact);
}
END_TEST

// The neighbours of a tie in f64 become that tie if they pass through f32.
START_TEST(every_tie_and_its_neighbours) {
    int rest = _i, count = 0;
    sp_type to = TAKE(&rest, half_types), from = rest ? SP_F64 : SP_F32;
    double *exact = allocate(PATTERNS, 3 * sizeof *exact);
    for (int pattern = 0; pattern < PATTERNS - 1; pattern++) {
        double tie = (half_value(pattern, to) + half_value(pattern + 1, to)) / 2;
        for (int side = -1; side <= 1 && isfinite(tie); side++)
            exact[count++] = from == SP_F64 ? nextafter(tie, tie * (1 + side))
                                            : nextafterf((float)tie, (float)(tie * (1 + side)));
    }
    sp_matrix wide = upload_row(exact, count, SP_F64, from);
    assert_rounded(convert(wide, (sp_options){.type = to}), exact, count);
    assert_rounded(upload_row(exact, count, SP_F64, to), exact, count);
    free(exact);
}
END_TEST

START_TEST(the_tie_with_infinity_is_refused_and_its_neighbour_is_not) {
    static const struct {
        sp_type type;
        double tie;
    } samples[] = {{SP_F16, 65520}, {SP_BF16, 0x1.ffp127}, {SP_F32, 0x1.ffffffp127}};
    sp_type type = samples[_i / 2].type;
    double tie = _i % 2 ? -samples[_i / 2].tie : samples[_i / 2].tie, below = nextafter(tie, 0);
    assert_rounded(upload_row(&below, 1, SP_F64, type), &below, 1);
    sp_matrix over = upload_row(&tie, 1, SP_F64, SP_F64);
    assert_refused(sp_convert(db, over, &(sp_options){.type = type}, NULL), SP_ERROR_INVALID,
                   sp_type_name(type));
    assert_refused(sp_download_as(db, over, &(sp_host_matrix){.type = type}), SP_ERROR_INVALID,
                   sp_type_name(type));
}
END_TEST

void add_rounding_tests(TCase *tests) {
    tcase_add_test(tests, the_tests_own_rounding_gives_known_bits);
    tcase_add_loop_test(tests, every_16_bit_pattern_in_every_type, 0, 2 * COUNT_OF(all_types));
    tcase_add_loop_test(tests, every_tie_and_its_neighbours, 0, 4);
    tcase_add_loop_test(tests, the_tie_with_infinity_is_refused_and_its_neighbour_is_not, 0, 6);
}

#include "tests/bench/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/tools.h"

static const struct {
    const char *name;
    Extras extras;
} columns[] = {
    {"ours_ms", EXTRAS_NONE},       {"server_ms", EXTRAS_NONE},
    {"peer_ms", EXTRAS_NONE},       {"ratio", EXTRAS_NONE},
    {"floor_share", EXTRAS_NONE},   {"peer_reuse_ms", EXTRAS_REUSE},
    {"prepare_ms", EXTRAS_PREPARE}, {"prepare_products", EXTRAS_PREPARE},
    {"prepare_mb", EXTRAS_PREPARE},
};

typedef struct Figures {
    double of[COUNT_OF(columns)];
} Figures;

typedef struct Report {
    Row *rows;
    int count;
} Report;

static Figures figures_of(const Bench *bench, const Row *row) {
    bool on_gpu = strcmp(sp_get_peer(bench->db)->backend, "cuda") == 0;
    double floor_ms = on_gpu ? (double)row->floor_bytes / bench->gigabytes_per_s / 1e6 : 0;
    return (Figures){{row->ours_ms, row->server_ms, row->peer.ms, row->peer.ms / row->ours_ms,
                      floor_ms / row->ours_ms, row->peer_reuse_ms, row->prepare_ms,
                      row->prepare_ms / row->ours_ms, (double)row->prepare_bytes / 1e6}};
}

static bool is_shown(const Bench *bench, int column) {
    return columns[column].extras == EXTRAS_NONE || columns[column].extras == bench->extras;
}

static int width(int column) {
    int length = (int)strlen(columns[column].name);
    return length > 9 ? length : 9;
}

static void print_json_text(const char *key, const char *text) {
    if (text && *text)
        printf(", \"%s\": \"%s\"", key, text);
}

static void print_json(const Bench *bench, const Row *row, const Figures *figures) {
    printf("{\"case\": \"%s\"", bench->case_name);
    print_json_text("matrix", row->matrix.text);
    print_json_text("variant", row->variant.text);
    print_json_text("type", sp_type_name(bench->type));
    for (int i = 0; i < COUNT_OF(columns); i++)
        if (is_shown(bench, i))
            printf(", \"%s\": %s", columns[i].name,
                   figures->of[i] > 0 ? label("%.6g", figures->of[i]).text : "null");
    if (row->entries)
        printf(", \"entries\": %" PRId64, row->entries);
    print_json_text("kernel", row->kernel.text);
    print_json_text("peer", row->peer.method);
    puts("}");
}

static void print_text(const Bench *bench, const Row *row, const Figures *figures) {
    printf("%-30s", label("%s %s", row->matrix.text, row->variant.text).text);
    for (int i = 0; i < COUNT_OF(columns); i++)
        if (is_shown(bench, i))
            printf(" %*s", width(i), figures->of[i] > 0 ? label("%.3f", figures->of[i]).text : "-");
    if (row->ours_ms > 0)
        printf(" %10" PRId64 "  %-13s  %s", row->entries, row->kernel.text,
               row->peer.method ? row->peer.method : "-");
    puts("");
}

static void print(const Bench *bench, const Row *row, Figures figures) {
    if (bench->json)
        print_json(bench, row, &figures);
    else
        print_text(bench, row, &figures);
    fflush(stdout);
}

void report_begin(Bench *bench) {
    bench->report = allocate(1, sizeof *bench->report);
    if (bench->json)
        return;
    const sp_peer *server = sp_get_peer(bench->db);
    printf("%s in %s on %s (%s), median of %d%s%s%s%s\n%-30s", bench->case_name,
           sp_type_name(bench->type), server->device, server->backend, bench->runs,
           bench->aat ? ", A A.T" : "", bench->sparse_on_right ? ", dense x sparse" : "",
           bench->repeatable ? ", repeatable" : "", bench->no_check ? ", not checked" : "",
           "matrix");
    for (int i = 0; i < COUNT_OF(columns); i++)
        if (is_shown(bench, i))
            printf(" %*s", width(i), columns[i].name);
    printf(" %10s  %-13s  peer\n", "entries", "kernel");
}

void report_row(const Bench *bench, const Row *row) {
    Report *report = bench->report;
    report->rows = reallocarray(report->rows, report->count + 1, sizeof *row);
    if (!report->rows)
        err(EXIT_FAILURE, "cannot hold the report");
    report->rows[report->count++] = *row;
    print(bench, row, figures_of(bench, row));
}

// Every row is of the empty variant.
static bool is_of(const Row *row, const Label *variant) {
    return !*variant->text || strcmp(row->variant.text, variant->text) == 0;
}

static double geometric_mean(const Bench *bench, const Label *variant, int column) {
    double logarithms = 0;
    int measured = 0;
    for (int i = 0; i < bench->report->count; i++) {
        const Row *row = &bench->report->rows[i];
        double value = figures_of(bench, row).of[column];
        if (is_of(row, variant) && value > 0) {
            logarithms += log(value);
            measured++;
        }
    }
    return measured ? exp(logarithms / measured) : 0;
}

static void print_mean(const Bench *bench, const Label *variant) {
    Figures figures;
    for (int i = 0; i < COUNT_OF(columns); i++)
        figures.of[i] = geometric_mean(bench, variant, i);
    print(bench, &(Row){.matrix = {"geometric mean"}, .variant = *variant}, figures);
}

static bool starts_variant(const Row *rows, int index) {
    for (int i = 0; i < index; i++)
        if (is_of(&rows[i], &rows[index].variant))
            return false;
    return *rows[index].variant.text;
}

void report_end(Bench *bench) {
    Report *report = bench->report;
    for (int i = 0; i < report->count; i++)
        if (starts_variant(report->rows, i))
            print_mean(bench, &report->rows[i].variant);
    print_mean(bench, &(Label){""});
    free(report->rows);
    free(report);
    bench->report = NULL;
}

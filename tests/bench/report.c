#include "tests/bench/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OURS, SERVER, PEER, RATIO, FLOOR_SHARE, FIGURE_COUNT };
static const char *const figure_names[FIGURE_COUNT] = {"ours_ms", "server_ms", "peer_ms", "ratio",
                                                       "floor_share"};

static double figure(const Bench *bench, const Row *row, int which) {
    bool on_gpu = strcmp(sp_get_peer(bench->db)->backend, "cuda") == 0;
    double floor_ms = on_gpu ? (double)row->floor_bytes / bench->gigabytes_per_s / 1e6 : 0;
    const double figures[FIGURE_COUNT] = {row->ours_ms, row->server_ms, row->peer.ms,
                                          row->peer.ms / row->ours_ms, floor_ms / row->ours_ms};
    return figures[which];
}

static void print_json(const Bench *bench, const Row *row, const double figures[]) {
    printf("{\"case\": \"%s\", \"matrix\": \"%s\", \"type\": \"%s\"", bench->case_name, row->matrix,
           sp_type_name(bench->type));
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (figures[i] > 0)
            printf(", \"%s\": %.6g", figure_names[i], figures[i]);
        else
            printf(", \"%s\": null", figure_names[i]);
    if (row->entries)
        printf(", \"entries\": %" PRId64, row->entries);
    if (row->peer.method)
        printf(", \"peer\": \"%s\"", row->peer.method);
    puts("}");
}

static void print_text(const Row *row, const double figures[]) {
    printf("%-20s", row->matrix);
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (figures[i] > 0)
            printf(" %11.3f", figures[i]);
        else
            printf(" %11s", "-");
    if (row->entries)
        printf(" %11" PRId64, row->entries);
    if (row->peer.method)
        printf("  %s", row->peer.method);
    puts("");
}

static void print(const Bench *bench, const Row *row, const double figures[]) {
    if (bench->json)
        print_json(bench, row, figures);
    else
        print_text(row, figures);
    fflush(stdout);
}

void report_header(const Bench *bench) {
    if (bench->json)
        return;
    const sp_peer *server = sp_get_peer(bench->db);
    printf("%s in %s on %s (%s), median of %d%s\n%-20s", bench->case_name,
           sp_type_name(bench->type), server->device, server->backend, bench->runs,
           bench->check ? "" : ", not checked", "matrix");
    for (int i = 0; i < FIGURE_COUNT; i++)
        printf(" %11s", figure_names[i]);
    printf(" %11s  peer\n", "entries");
}

void report_row(const Bench *bench, const Row *row) {
    double figures[FIGURE_COUNT];
    for (int i = 0; i < FIGURE_COUNT; i++)
        figures[i] = figure(bench, row, i);
    print(bench, row, figures);
}

static double geometric_mean(const Bench *bench, const Row *rows, int count, int which) {
    double logarithms = 0;
    int measured = 0;
    for (int i = 0; i < count; i++) {
        double value = figure(bench, &rows[i], which);
        if (value > 0) {
            logarithms += log(value);
            measured++;
        }
    }
    return measured ? exp(logarithms / measured) : 0;
}

void report_mean(const Bench *bench, const Row *rows, int count) {
    double figures[FIGURE_COUNT];
    for (int i = 0; i < FIGURE_COUNT; i++)
        figures[i] = geometric_mean(bench, rows, count, i);
    print(bench, &(Row){.matrix = "geometric mean"}, figures);
}

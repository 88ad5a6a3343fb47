#include "cli/show.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "cli/json.h"
#include "cli/text.h"
#include "proto/size.h"

enum { SHAPE, ENTRIES, STORAGE, SIZE, COLUMN_COUNT };
enum { CELL_BYTES = 72, MIN_LABEL_WIDTH = 4 };

typedef struct Row {
    char cells[COLUMN_COUNT][CELL_BYTES];
} Row;

typedef struct Widths {
    int label;
    int cells[COLUMN_COUNT];
} Widths;

// A newer server may know a format or a type that this program does not.
static const char *known(const char *name) {
    return name ? name : "unknown";
}

static Row row_of(const sp_info *info) {
    Row row;
    snprintf(row.cells[SHAPE], CELL_BYTES, "%s x %s", count_text(info->rows).text,
             count_text(info->cols).text);
    snprintf(row.cells[ENTRIES], CELL_BYTES, "%s %s", count_text(info->nnz).text,
             info->nnz == 1 ? "entry" : "entries");
    snprintf(row.cells[STORAGE], CELL_BYTES, "%s %s", known(sp_format_name(info->format)),
             known(sp_type_name(info->type)));
    snprintf(row.cells[SIZE], CELL_BYTES, "%s", size_text(info->bytes).text);
    return row;
}

static void widen(Widths *widths, const char *label, const sp_info *info) {
    Row row = row_of(info);
    int label_width = text_count_characters(label);
    widths->label = MAX(widths->label, label_width);
    for (int column = 0; column < COLUMN_COUNT; column++)
        widths->cells[column] = MAX(widths->cells[column], (int)strlen(row.cells[column]));
}

static void print_row(const Widths *widths, const char *label, const sp_info *info) {
    Row row = row_of(info);
    text_print(stdout, label);
    printf("%*s", MAX(widths->label, MIN_LABEL_WIDTH) - text_count_characters(label), "");
    for (int column = 0; column < COLUMN_COUNT; column++)
        printf("%s%*s", column ? "   " : " ", widths->cells[column], row.cells[column]);
}

static void print_lone_row(const char *label, const sp_info *info) {
    Widths widths = {0};
    widen(&widths, label, info);
    print_row(&widths, label, info);
}

static uint32_t minutes_left(const sp_info *info) {
    return (info->expires_in_s + 59) / 60;
}

static bool is_dry_run(const sp_info *info) {
    return !info->handle;
}

static void add_matrix_members(Json *json, const sp_info *info) {
    json_text(json, "name", *info->name ? info->name : NULL);
    json_count(json, "handle", info->handle);
    json_count(json, "rows", info->rows);
    json_count(json, "cols", info->cols);
    json_count(json, "nnz", info->nnz);
    json_text(json, "format", sp_format_name(info->format));
    json_text(json, "type", sp_type_name(info->type));
    json_count(json, "bytes", info->bytes);
    if (info->format == SP_DENSE)
        json_text(json, "order", sp_order_name(info->order));
    else
        json_count(json, "index_bits", info->index_bits);
    if (info->block)
        json_count(json, "block", info->block);
    if (info->expires_in_s)
        json_count(json, "expires_in_s", info->expires_in_s);
}

static void print_result_json(const sp_info *info, const sp_peer *computer, const char *file) {
    Json json = json_begin();
    add_matrix_members(&json, info);
    if (computer) {
        json_real(&json, "compute_ms", info->compute_ms);
        json_text(&json, "backend", computer->backend);
        json_text(&json, "device", computer->device);
        if (*info->kernel)
            json_text(&json, "kernel", info->kernel);
    }
    if (is_dry_run(info))
        json_bool(&json, "dry_run", true);
    if (file)
        json_text(&json, "file", file);
    json_close_object(&json);
}

static void print_result(const sp_info *info, const sp_peer *computer, const char *file) {
    print_lone_row(*info->name ? info->name : file ? file : "-", info);
    if (computer) {
        printf("   %.*f ms on ", info->compute_ms < 10 ? 2 : 0, info->compute_ms);
        text_print(stdout, computer->device);
    }
    if (file && *info->name) {
        fputs("   written to ", stdout);
        text_print(stdout, file);
    }
    if (computer && minutes_left(info) == 60)
        fputs("   (kept for an hour; --as NAME keeps it)", stdout);
    else if (computer && info->expires_in_s)
        printf("   (kept for %" PRIu32 " s; --as NAME keeps it)", info->expires_in_s);
    if (is_dry_run(info))
        fputs("   (dry run: nothing was made)", stdout);
    putchar('\n');
}

void show_result(const Cli *cli, const sp_info *info, bool computed, const char *file) {
    const sp_peer *computer = computed ? sp_get_peer(cli->connection) : NULL;
    if (cli->options[OPTION_JSON])
        print_result_json(info, computer, file);
    else
        print_result(info, computer, file);
}

static void print_details_json(const sp_info *info) {
    Json json = json_begin();
    add_matrix_members(&json, info);
    json_open_array(&json, "derived");
    for (int i = 0; i < info->derived_count; i++) {
        json_open_object(&json, NULL);
        json_text(&json, "kind", info->derived[i].kind);
        json_count(&json, "bytes", info->derived[i].bytes);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_text(&json, "kernel", *info->kernel ? info->kernel : NULL);
    json_open_array(&json, "kernels");
    for (int i = 0; i < info->kernel_count; i++)
        json_text(&json, NULL, info->kernels[i]);
    json_close_array(&json);
    json_close_object(&json);
}

static void print_kernels(const sp_info *info) {
    if (*info->kernel) {
        fputs("  served by ", stdout);
        text_print(stdout, info->kernel);
        putchar('\n');
    }
    for (int i = 0; i < info->kernel_count; i++) {
        fputs(i ? ", " : "  kernels   ", stdout);
        text_print(stdout, info->kernels[i]);
    }
    if (info->kernel_count)
        putchar('\n');
}

static void print_details(const char *label, const sp_info *info) {
    print_lone_row(label, info);
    printf("\n  handle    @%" PRIu64 "\n", info->handle);
    if (info->format == SP_DENSE)
        printf("  order     %s\n", known(sp_order_name(info->order)));
    else
        printf("  indices   %d-bit\n", info->index_bits);
    if (info->format == SP_SELL)
        printf("  slice     %" PRId64 " rows\n", info->block);
    else if (info->block)
        printf("  block     %" PRId64 " x %" PRId64 "\n", info->block, info->block);
    if (info->expires_in_s)
        printf("  expires   in %" PRIu32 " min, unless it is used\n", minutes_left(info));
    for (int i = 0; i < info->derived_count; i++) {
        fputs("  cached    ", stdout);
        text_print(stdout, info->derived[i].kind);
        printf(", %s\n", size_text(info->derived[i].bytes).text);
    }
    print_kernels(info);
}

void show_details(const Cli *cli, const char *label, const sp_info *info) {
    if (cli->options[OPTION_JSON])
        print_details_json(info);
    else
        print_details(label, info);
}

static void print_listing_json(const sp_info *matrices, size_t count) {
    Json json = json_begin();
    json_open_array(&json, "matrices");
    for (size_t i = 0; i < count; i++) {
        json_open_object(&json, NULL);
        add_matrix_members(&json, &matrices[i]);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
}

static void print_listing(const sp_info *matrices, size_t count) {
    Widths widths = {0};
    for (size_t i = 0; i < count; i++)
        widen(&widths, matrices[i].name, &matrices[i]);
    for (size_t i = 0; i < count; i++) {
        print_row(&widths, matrices[i].name, &matrices[i]);
        if (matrices[i].expires_in_s)
            printf("   (%" PRIu32 " min left)", minutes_left(&matrices[i]));
        putchar('\n');
    }
}

void show_listing(const Cli *cli, const sp_info *matrices, size_t count) {
    if (cli->options[OPTION_JSON])
        print_listing_json(matrices, count);
    else
        print_listing(matrices, count);
}

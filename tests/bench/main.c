// spbench: times the server through its socket, beside the same work done in-process by a peer.
#include <ctype.h>
#include <getopt.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/input.h"
#include "tests/bench/report.h"
#include "tests/bench/samples.h"
#include "tests/support/server.h"
#include "tests/support/tools.h"

enum { EXIT_USAGE = 2 };

static const struct {
    const char *name;
    Case *run;
    sp_type type;
    const char *summary;
} cases[] = {
    {"spgemm", case_spgemm, SP_F64, "A A, or A A.T if A is not square, beside cuSPARSE"},
    {"upload", case_upload, SP_F64, "an upload of CSR, beside cudaMemcpy from pageable memory"},
};

typedef struct Command {
    Bench bench;
    Case *run;
    const char *address, *backend;
    bool no_peer;
    char **files;
    int file_count;
} Command;

static _Noreturn void usage(FILE *out, int status) {
    fputs("usage: spbench CASE FILE... [OPTION]...\n\n"
          "A FILE is Matrix Market, or a .csr of generate.py. Its values are made random.\n\n",
          out);
    for (int i = 0; i < COUNT_OF(cases); i++)
        fprintf(out, "  %-18s%s\n", cases[i].name, cases[i].summary);
    fputs("\n  --json            print one JSON object a line\n"
          "  --type T          f32, f64, c64 or c128, in place of the case's own\n"
          "  --runs N          timed runs after the warm-up (7)\n"
          "  --kernel NAME     force a kernel\n"
          "  --no-peer         time ours alone, and check it by a probe\n"
          "  --no-check        do not check the results\n"
          "  --backend B       auto, cuda or cpu, for the server that spbench starts\n"
          "  --server ADDRESS  use a running server\n"
          "  --bandwidth GB/S  of device memory, for the floor (3000, an H100's)\n",
          out);
    exit(status);
}

static sp_type parse_type(const char *name) {
    for (sp_type type = SP_DEFAULT_TYPE + 1; sp_type_name(type); type++)
        if (strcmp(name, sp_type_name(type)) == 0)
            return type;
    errx(EXIT_USAGE, "%s is not a type", name);
}

static int parse_count(const char *text, const char *option, int limit) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > limit)
        errx(EXIT_USAGE, "%s takes a number from 1 to %d, not %s", option, limit, text);
    return (int)count;
}

static void apply_option(Command *command, int option) {
    Bench *bench = &command->bench;
    // clang-format off
    switch (option) {
    case 'j': bench->json = true; break;
    case 't': bench->type = parse_type(optarg); break;
    case 'r': bench->runs = parse_count(optarg, "--runs", RUNS_MAX); break;
    case 'k': bench->kernel = optarg; break;
    case 'p': command->no_peer = true; break;
    case 'c': bench->check = false; break;
    case 'b': command->backend = optarg; break;
    case 's': command->address = optarg; break;
    case 'w': bench->gigabytes_per_s = parse_count(optarg, "--bandwidth", 1000000); break;
    case 'h': usage(stdout, EXIT_SUCCESS);
    default: usage(stderr, EXIT_USAGE);
    }
    // clang-format on
}

static Command parse_command(int argc, char **argv) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"type", required_argument, NULL, 't'},
        {"runs", required_argument, NULL, 'r'},
        {"kernel", required_argument, NULL, 'k'},
        {"no-peer", no_argument, NULL, 'p'},
        {"no-check", no_argument, NULL, 'c'},
        {"backend", required_argument, NULL, 'b'},
        {"server", required_argument, NULL, 's'},
        {"bandwidth", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Command command = {.bench = {.runs = 7, .gigabytes_per_s = 3000, .check = true}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        apply_option(&command, option);
    if (argc - optind < 2)
        usage(stderr, EXIT_USAGE);
    command.files = argv + optind + 1;
    command.file_count = argc - optind - 1;
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (strcmp(argv[optind], cases[i].name) == 0) {
            command.run = cases[i].run;
            command.bench.case_name = cases[i].name;
            command.bench.type = command.bench.type ? command.bench.type : cases[i].type;
            return command;
        }
    errx(EXIT_USAGE, "%s is not a case; --help lists them", argv[optind]);
}

void require(const Bench *bench, sp_status status) {
    if (status)
        errx(EXIT_FAILURE, "%s", sp_error_message(bench->db));
}

// The file's name up to its first dot, in characters that are safe in JSON and in a terminal.
static void name_row(Row *row, const char *path) {
    const char *name = basename(path);
    for (size_t i = 0; name[i] && name[i] != '.' && i + 1 < sizeof row->matrix; i++)
        row->matrix[i] = (char)(isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');
}

static void run_files(const Command *command) {
    const Bench *bench = &command->bench;
    Row *rows = allocate(command->file_count, sizeof *rows);
    report_header(bench);
    for (int i = 0; i < command->file_count; i++) {
        name_row(&rows[i], command->files[i]);
        sp_host_matrix matrix = input_read(bench, command->files[i]);
        command->run(bench, &matrix, &rows[i]);
        sp_host_free(&matrix);
        report_row(bench, &rows[i]);
    }
    report_mean(bench, rows, command->file_count);
    free(rows);
}

static TestServer own_server;

static void stop_own_server(void) {
    if (!test_server_stop(&own_server))
        _Exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    Command command = parse_command(argc, argv);
    Bench *bench = &command.bench;

    // Results reach gigabytes, and fresh pages would cost more than checking them: keep the heap.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);

    if (!command.address) {
        test_server_start(&own_server, &(TestServerOptions){.backend = command.backend});
        atexit(stop_own_server);
        command.address = own_server.address;
    }
    require(bench, sp_connect(&(sp_connect_options){.address = command.address}, &bench->db));
    bench->peer = command.no_peer ? NULL : peer_open();
    run_files(&command);
    sp_disconnect(bench->db);
    return EXIT_SUCCESS;
}

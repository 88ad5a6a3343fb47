// spbench's command line, and the list of cases.
#ifndef TESTS_BENCH_COMMAND_H
#define TESTS_BENCH_COMMAND_H

#include "tests/bench/bench.h"

typedef struct Command {
    Bench bench;
    Case *run;
    const char *address, *backend, *memory;
    bool no_peer;
    char **inputs;
    int input_count; // 0 for a case that makes its own
} Command;

// A wrong command line ends the program.
Command command_parse(int argc, char **argv);

#endif

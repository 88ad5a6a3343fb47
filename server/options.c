#include "server/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "proto/size.h"
#include "server/log.h"

enum { EXIT_USAGE = 2, DEFAULT_EXPIRE_S = 3600 };

static const char help[] =
    "Usage: spserver [OPTION]...\n"
    "Keeps matrices on a GPU and computes with them for the clients of a socket.\n"
    "\n"
    "  --listen ADDRESS     unix:PATH or tcp:HOST:PORT; may be repeated. By default the user's "
    "own\n"
    "                       socket. TCP is for loopback, and needs --tokens\n"
    "  --backend NAME       auto, cuda or cpu. auto takes the CPU only where there is no GPU\n"
    "  --device N           which GPU (default 0)\n"
    "  --memory SIZE        the most device memory to use, in bytes or with K, M or G\n"
    "                       (default 90% of what is free)\n"
    "  --tokens FILE        one OWNER TOKEN a line\n"
    "  --expire SECONDS     how long a temporary name outlasts its last use (default 3600)\n"
    "  --idle-exit SECONDS  leave after this long with no client and no named matrix\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  spserver --memory 16G\n"
    "  spserver --listen unix:/tmp/sp.sock --listen tcp:127.0.0.1:7447 --tokens tokens.txt\n";

#define usage_error(...) (log_line(__VA_ARGS__), log_line("try spserver --help"), exit(EXIT_USAGE))

static int whole_number(const char *option, const char *text, long least) {
    char *end;
    long number = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > INT32_MAX)
        usage_error("--%s takes a whole number from %ld, not '%s'", option, least, text);
    return (int)number;
}

static void take_option(Options *options, const struct option *option, const char *value) {
    switch (option->val) {
    case 'l':
        if (options->listen_count == NET_MAX_LISTENERS)
            usage_error("--listen may be given at most %d times", NET_MAX_LISTENERS);
        options->listen[options->listen_count++] = value;
        break;
    case 'b':
        if (strcmp(value, "auto") != 0 && strcmp(value, "cuda") != 0 && strcmp(value, "cpu") != 0)
            usage_error("--backend takes auto, cuda or cpu, not '%s'", value);
        options->backend = value;
        break;
    case 'd':
        options->device = whole_number(option->name, value, 0);
        break;
    case 'm':
        if (!size_parse(value, &options->memory) || options->memory == 0)
            usage_error("--memory takes a size such as 512M or 16G, not '%s'", value);
        break;
    case 't':
        options->tokens = value;
        break;
    case 'e':
        options->expire_s = whole_number(option->name, value, 1);
        break;
    case 'i':
        options->idle_exit_s = whole_number(option->name, value, 1);
        break;
    default:
        fputs(option->val == 'h' ? help : "spserver " SP_VERSION "\n", stdout);
        exit(EXIT_SUCCESS);
    }
}

Options options_parse(int argc, char **argv) {
    static const struct option known[] = {
        {"listen", required_argument, NULL, 'l'},    {"backend", required_argument, NULL, 'b'},
        {"device", required_argument, NULL, 'd'},    {"memory", required_argument, NULL, 'm'},
        {"tokens", required_argument, NULL, 't'},    {"expire", required_argument, NULL, 'e'},
        {"idle-exit", required_argument, NULL, 'i'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},         {0},
    };
    Options options = {.backend = "auto", .expire_s = DEFAULT_EXPIRE_S};
    for (int index, found; (found = getopt_long(argc, argv, "", known, &index)) != -1;) {
        if (found == '?')
            usage_error("the command line is wrong");
        take_option(&options, &known[index], optarg);
    }
    if (optind < argc)
        usage_error("unexpected argument '%s'", argv[optind]);

    for (int i = 0; i < options.listen_count; i++) {
        Address address;
        Error error = {0};
        if (address_parse(options.listen[i], &address, &error))
            usage_error("%s", error.message);
        if (address.any.sa_family != AF_UNIX && !options.tokens)
            usage_error("%s needs --tokens: every TCP client must show a token", address.text);
    }
    return options;
}

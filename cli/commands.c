#include "cli/commands.h"

#include <limits.h>

const Command command_table[] = {
    {
        .name = "upload",
        .arguments = "FILE",
        .min_arguments = 1,
        .max_arguments = 1,
        .options = RESULT_OPTIONS | OPTION(FORMAT) | OPTION(TYPE) | OPTION(ORDER),
        .run = run_upload,
        .summary = "Keep a file's matrix on the server",
        .details =
            "FILE is Matrix Market, gzipped or not. Entries are sorted and duplicates summed.\n"
            "The matrix is named after the file, unless --as names it.\n",
        .examples = "  spclient upload A.mtx\n"
                    "  spclient upload web-2024.mtx.gz --as web --type f32\n",
    },
    {
        .name = "download",
        .arguments = "A FILE",
        .min_arguments = 2,
        .max_arguments = 2,
        .options = OPTION(REPLACE),
        .run = run_download,
        .summary = "Write a matrix to a file",
        .details = "FILE is written as Matrix Market, gzipped if it ends in .gz.\n",
        .examples = "  spclient download A copy.mtx\n"
                    "  spclient download A.T transpose.mtx.gz --replace\n",
    },
    {
        .name = "spgemm",
        .arguments = "A B",
        .min_arguments = 2,
        .max_arguments = 2,
        .options = RESULT_OPTIONS | OPTION(KERNEL),
        .run = run_spgemm,
        .summary = "Multiply two sparse matrices",
        .details = "With neither --as nor -o, the product gets a fresh name, which lasts an hour\n"
                   "past its last use.\n",
        .examples = "  spclient spgemm A A\n"
                    "  spclient spgemm docs docs.T --as similarity\n"
                    "  spclient spgemm A.mtx B.mtx -o C.mtx\n",
    },
    {
        .name = "ls",
        .arguments = "",
        .run = run_ls,
        .summary = "List your named matrices",
        .details = "They are sorted by name. A temporary name shows the time that it has left.\n",
        .examples = "  spclient ls\n"
                    "  spclient ls --json\n",
    },
    {
        .name = "info",
        .arguments = "A",
        .min_arguments = 1,
        .max_arguments = 1,
        .run = run_info,
        .summary = "Describe a matrix",
        .details = "Shows its handle too, and the forms that the server has cached for it.\n",
        .examples = "  spclient info A\n"
                    "  spclient info B.mtx --json\n",
    },
    {
        .name = "rm",
        .arguments = "NAME...",
        .min_arguments = 1,
        .max_arguments = INT_MAX,
        .run = run_rm,
        .summary = "Remove names",
        .details =
            "Removes all of them or none. A matrix is freed once no name or client holds it.\n",
        .examples = "  spclient rm A similarity\n",
    },
    {
        .name = "status",
        .arguments = "",
        .run = run_status,
        .summary = "Show the server, its device and its memory",
        .details = "Fails if no server runs, and does not start one.\n",
        .examples = "  spclient status\n"
                    "  spclient status --server tcp:127.0.0.1:7070 --token-file my.token\n",
    },
    {
        .name = "start",
        .arguments = "",
        .run = run_start,
        .summary = "Start your own server, unless one runs",
        .details =
            "It leaves once it has been idle for half an hour and holds no names. Its log is\n"
            "spserver.log, beside its socket.\n",
        .examples = "  spclient start\n",
    },
    {
        .name = "stop",
        .arguments = "",
        .run = run_stop,
        .summary = "Stop the server, which drops every matrix",
        .details = "Only the server's own user or root may, over a Unix socket.\n",
        .examples = "  spclient stop\n",
    },
    {0},
};

#include "cli/commands.h"

#include <limits.h>

#define FRESH_NAME                                                                  \
    "With neither --as nor -o, the result gets a fresh name, which lasts an hour\n" \
    "past its last use.\n"

const Command command_table[] = {
    {
        .name = "upload",
        .arguments = "FILE",
        .min_arguments = 1,
        .max_arguments = 1,
        .options = RESULT_OPTIONS | TARGET_OPTIONS,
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
        .name = "convert",
        .arguments = "A",
        .min_arguments = 1,
        .max_arguments = 1,
        .options = RESULT_OPTIONS | TARGET_OPTIONS,
        .run = run_convert,
        .summary = "Store a matrix in another format or type",
        .details = "What is not given stays as it is, and A itself does not change.\n" FRESH_NAME,
        .examples = "  spclient convert A --format bsr --block 16 --type f16 --as blocks\n"
                    "  spclient convert A.T --format csc --as transpose\n"
                    "  spclient convert X --order col --as X --replace\n",
    },
    {
        .name = "multiply",
        .arguments = "A B",
        .min_arguments = 2,
        .max_arguments = 2,
        .options = PRODUCT_OPTIONS | FILTER_OPTIONS,
        .run = run_multiply,
        .summary = "Multiply any two matrices",
        .details =
            "Gives alpha A B + beta C: sparse if all three are, else dense. Formats and types\n"
            "may be mixed. spgemm, spmm and spmv are the same product under its usual "
            "names.\n" FRESH_NAME,
        .examples = "  spclient multiply x.H y -o dot.mtx\n"
                    "  spclient multiply X A --alpha 1+2i --add Y --beta -1 --as Z\n",
    },
    {
        .name = "spgemm",
        .arguments = "A B",
        .min_arguments = 2,
        .max_arguments = 2,
        .options = PRODUCT_OPTIONS | FILTER_OPTIONS,
        .run = run_multiply,
        .summary = "Multiply two sparse matrices",
        .details = "The filters apply in the order of the list below, and what they drop is never\n"
                   "stored.\n" FRESH_NAME,
        .examples = "  spclient spgemm A A\n"
                    "  spclient spgemm A A --dry-run\n"
                    "  spclient spgemm docs docs.T --no-diagonal --top 10 --as neighbours\n"
                    "  spclient spgemm L L --mask L --as triangles\n"
                    "  spclient spgemm A.mtx B.mtx -o C.mtx\n",
    },
    {
        .name = "spmm",
        .arguments = "A B",
        .min_arguments = 2,
        .max_arguments = 2,
        .options = PRODUCT_OPTIONS,
        .run = run_multiply,
        .summary = "Multiply a sparse matrix and a dense one",
        .details =
            "Either may come first. The result is dense, in the dense factor's order.\n" FRESH_NAME,
        .examples = "  spclient spmm A X --as Y\n"
                    "  spclient spmm A.T X.mtx --repeatable -o Y.mtx\n",
    },
    {
        .name = "spmv",
        .arguments = "A X",
        .min_arguments = 2,
        .max_arguments = 2,
        .options = PRODUCT_OPTIONS,
        .run = run_multiply,
        .summary = "Multiply a sparse matrix by a vector",
        .details = "A vector is a matrix of one column.\n" FRESH_NAME,
        .examples = "  spclient spmv A x.mtx -o y.mtx\n"
                    "  spclient spmv A x --alpha -1 --add b --as residual\n",
    },
    {
        .name = "prepare",
        .arguments = "A",
        .min_arguments = 1,
        .max_arguments = 1,
        .options = OPTION(COLUMNS) | OPTION(ORDER),
        .run = run_prepare,
        .summary = "Tune a matrix for products with dense ones",
        .details = "Builds now the layout that the server otherwise builds after a few products,\n"
                   "then describes the matrix as info does.\n",
        .examples = "  spclient prepare A\n"
                    "  spclient prepare A.T --columns 32 --order col\n",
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
        .details =
            "Shows its handle too, the forms that the server has cached for it, the kernel\n"
            "that last multiplied it with a dense matrix, and those that --kernel can force.\n",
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

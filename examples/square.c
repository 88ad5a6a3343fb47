// Multiplies a small matrix by itself on a running server, and prints the product.
//
//     cc square.c $(pkg-config --cflags --libs spclient) -o square
//     spclient start && ./square
#include <spclient.h>
#include <stdio.h>

static void print_entries(const sp_host_matrix *matrix) {
    // A matrix this small comes back with 32-bit indices; matrix->index_bits tells.
    const int32_t *offsets = matrix->offsets, *cols = matrix->col_indices;
    const double *values = matrix->values;
    for (int row = 0; row < matrix->rows; row++)
        for (int32_t k = offsets[row]; k < offsets[row + 1]; k++)
            printf("C(%d, %d) = %g\n", row, cols[k], values[k]);
}

int main(void) {
    // 1 2 .
    // . 3 .
    // 4 . 5
    const sp_host_matrix host = {
        .format = SP_CSR,
        .type = SP_F64,
        .rows = 3,
        .cols = 3,
        .nnz = 5,
        .offsets = (int32_t[]){0, 2, 3, 5},
        .col_indices = (int32_t[]){0, 1, 1, 0, 2},
        .values = (double[]){1, 2, 3, 4, 5},
    };

    sp_connection *server;
    sp_matrix a, c;
    sp_host_matrix product;
    bool failed = sp_connect(NULL, &server) || sp_upload(server, &host, NULL, &a) ||
                  sp_spgemm(server, a, a, NULL, &c) || sp_download(server, c, &product);
    if (failed) {
        fprintf(stderr, "square: %s\n", sp_error_message(server));
    } else {
        print_entries(&product);
        sp_host_free(&product);
    }
    sp_disconnect(server); // the server frees a and c
    return failed;
}

// What the tests of libspfile share. Each test runs in an empty directory of its own.
#ifndef TESTS_FILES_FIXTURE_H
#define TESTS_FILES_FIXTURE_H

#include <stdio.h>
#include <string.h>

#include <spfile.h>

#include "tests/support/host.h"
#include "tests/support/suite.h"

#define BANNER(words) "%%MatrixMarket matrix " words "\n"
#define GENERAL BANNER("coordinate real general")

TCase *add_file_case(Suite *suite, const char *name);

void add_block_tests(Suite *suite);
void add_form_tests(Suite *suite);
void add_number_tests(Suite *suite);
void add_output_tests(Suite *suite);
void add_refusal_tests(Suite *suite);
void add_source_tests(Suite *suite);
void add_writing_tests(Suite *suite);

FILE *create_file(const char *path);
void put_bytes(const char *path, const void *bytes, size_t size);
void put_text(const char *path, const char *text);

// From malloc, with a NUL after the bytes. `size` may be NULL.
char *get_bytes(const char *path, size_t *size);
void assert_holds(const char *path, const char *text);

// Appends one gzip member.
void append_gzip(const char *path, const void *bytes, size_t size);

// Each of these fails the test if the call fails.
sp_host_matrix must_read(const char *path, int threads);
sp_host_matrix must_read_text(const char *text);
void must_write(const char *path, const sp_host_matrix *matrix, int threads);

// The message must start with `start`.
void assert_refused(const char *path, int threads, sp_status status, const char *start);
void assert_message(const spfile_error *error, const char *start);

// A coordinate file of `count` entries, whose lines differ in length, and a check of what it gives.
// `after_entry` follows each entry. The text is from malloc.
char *numbered_text(int count, const char *after_entry);
void assert_numbered(const char *path, int threads, int count);

#endif

// Gzip and pipes.
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/files/fixture.h"

static void put_numbered_gzip(const char *path, int count) {
    char *text = numbered_text(count, "\n");
    append_gzip(path, text, strlen(text));
    free(text);
}

START_TEST(content_tells_gzip_not_the_name) {
    put_numbered_gzip("a.mtx", 3);
    assert_numbered("a.mtx", 0, 3);
    put_text("b.mtx.gz", GENERAL "1 1 1\n1 1 0.5\n");
    assert_numbered("b.mtx.gz", 0, 1);
}
END_TEST

START_TEST(members_join_up) {
    char *text = numbered_text(50000, "\n");
    size_t size = strlen(text), done = 0;
    for (size_t piece = 1; done + piece < size; done += piece, piece *= 3)
        append_gzip("a", text + done, piece);
    append_gzip("a", "", 0);
    append_gzip("a", text + done, size - done);
    struct stat status;
    ck_assert(!stat("a", &status) && !truncate("a", status.st_size + 1000)); // padded with zeros
    assert_numbered("a", 0, 50000);
    free(text);
}
END_TEST

static const int gzip_counts[] = {3, 50000};

START_TEST(damaged_gzip_is_refused) {
    put_numbered_gzip("good", gzip_counts[_i]);
    size_t size;
    char *bytes = get_bytes("good", &size);
    const size_t cuts[] = {2, 10, size / 2, size - 8, size - 4, size - 1};
    for (int i = 0; i < COUNT_OF(cuts); i++) {
        put_bytes("a", bytes, cuts[i]);
        assert_refused("a", 0, SP_ERROR_FILE, "a: the gzip data ends early");
    }
    bytes[size] = 'x';
    put_bytes("a", bytes, size + 1);
    append_gzip("a", "", 0);
    assert_refused("a", 0, SP_ERROR_FILE, "a: the gzip data is damaged (incorrect header check)");
    bytes[size - 8] ^= 1; // in the CRC
    put_bytes("a", bytes, size);
    assert_refused("a", 0, SP_ERROR_FILE, "a: the gzip data is damaged (incorrect data check)");
    free(bytes);
}
END_TEST

START_TEST(expansion_has_a_limit) {
    enum { MIB = 1 << 20 };
    char *comment = memset(allocate(MIB, 1), '%', MIB);
    for (int end = MIB / 4 - 1; end < MIB; end += MIB / 4)
        comment[end] = '\n';
    append_gzip("comment", comment, MIB);
    size_t size;
    char *member = get_bytes("comment", &size);
    FILE *file = create_file("a");
    for (int copies = 0; copies < 1000; copies++)
        fwrite(member, 1, size, file);
    fclose(file);
    assert_refused("a", 0, SP_ERROR_LIMIT, "a: the gzip data expands past the limit of 256 MiB");
    free(member);
    free(comment);
}
END_TEST

// Copies the file "a" into the FIFO, a byte at a time to begin with.
static void *feed_fifo(void *unused) {
    size_t size;
    char *bytes = get_bytes("a", &size);
    FILE *fifo = create_file("fifo");
    setbuf(fifo, NULL);
    for (int i = 0; i < 8; i++)
        fputc(bytes[i], fifo);
    fwrite(bytes + 8, 1, size - 8, fifo);
    fclose(fifo);
    free(bytes);
    return unused;
}

START_TEST(standard_input_may_be_a_pipe) {
    char *text = numbered_text(100000, "\n");
    (_i ? append_gzip : put_bytes)("a", text, strlen(text));
    free(text);
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    pthread_t feeder;
    ck_assert_int_eq(pthread_create(&feeder, NULL, feed_fifo, NULL), 0);
    ck_assert_int_eq(dup2(open("fifo", O_RDONLY), STDIN_FILENO), STDIN_FILENO);
    assert_numbered("/dev/stdin", 0, 100000);
    pthread_join(feeder, NULL);
    ck_assert_int_eq(spfile_line_of_entry("fifo", 1), 0); // and it does not wait for a writer
}
END_TEST

void add_source_tests(Suite *suite) {
    TCase *tests = add_file_case(suite, "sources");
    tcase_add_test(tests, content_tells_gzip_not_the_name);
    tcase_add_test(tests, members_join_up);
    tcase_add_loop_test(tests, damaged_gzip_is_refused, 0, COUNT_OF(gzip_counts));
    tcase_add_test(tests, expansion_has_a_limit);
    tcase_add_loop_test(tests, standard_input_may_be_a_pipe, 0, 2);
}

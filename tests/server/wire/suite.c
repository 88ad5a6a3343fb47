#include "tests/server/wire/raw.h"

Suite *make_suite(void) {
    // The limit keeps a request that mutates into a huge one from taking the machine's memory.
    Suite *suite = server_suite("wire", &(TestServerOptions){.memory = "256M", .tcp = true});
    add_frame_tests(server_case(suite, "frames"));
    add_request_tests(server_case(suite, "requests"));
    add_rude_client_tests(server_case(suite, "rude_clients"));
    return suite;
}

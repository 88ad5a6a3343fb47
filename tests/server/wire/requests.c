// Requests of several steps, requests in flight together, and well-formed frames that ask nonsense.
#include <unistd.h>

#include "tests/server/wire/raw.h"

static int raw;
static Draft draft;

static void greet(void) {
    raw = raw_greet(NULL);
    draft_start(&draft, 1);
}

static void check_and_leave(void) {
    assert_serves(raw);
    close(raw);
}

// Sends the draft, and starts the next.
static void send_draft(void) {
    raw_send(raw, &draft);
    draft_start(&draft, draft.request.id + 1);
}

// Sends the draft and awaits its reply. Gives the failed step's number.
static uint32_t assert_outcome(sp_status status) {
    send_draft();
    return assert_reply(raw, draft.request.id - 1, status);
}

START_TEST(unknown_enum_values) {
    enum { UNKNOWN = 99 };
    Wire__Target target = WIRE__TARGET__INIT;
    Wire__Upload *upload = draft_upload(&draft, SAMPLE)->upload;
    upload->target = &target;
    Wire__Step *open = draft_step(&draft, WIRE__STEP__OPERATION_OPEN, 1, &SLOT(1));
    draft.steps[0]->slot = 1;
    // clang-format off
    switch (_i) {
    case 0: upload->layout->format = (Wire__Format)UNKNOWN; break;
    case 1: upload->layout->type = (Wire__Type)-UNKNOWN; break;
    case 2: upload->layout->symmetry = (Wire__Symmetry)UNKNOWN; break;
    case 3: target.format = (Wire__Format)UNKNOWN; break;
    case 4: target.type = (Wire__Type)UNKNOWN; break;
    case 5: target.format = WIRE__FORMAT__DENSE; target.order = (Wire__Order)UNKNOWN; break;
    default: open->operands[0]->op = (Wire__Op)UNKNOWN;
    }
    // clang-format on
    assert_outcome(SP_ERROR_INVALID);
    ck_assert_uint_eq(stored_bytes(), 0);
}
END_TEST

START_TEST(steps_with_parts_missing_or_to_spare) {
    draft_upload(&draft, SAMPLE)->slot = 1;
    assert_outcome(SP_OK);
    const sp_matrix operands[] = {SLOT(1), SLOT(1), SLOT(1)};
    for (int count = 0; count <= COUNT_OF(operands); count++) {
        draft_step(&draft, WIRE__STEP__OPERATION_MULTIPLY, count, operands);
        assert_outcome(count == 2 ? SP_OK : SP_ERROR_INVALID);
    }
    draft_download(&draft, (sp_matrix){0});
    assert_outcome(SP_ERROR_INVALID);
    draft_download(&draft, SLOT(1))->operation_case = WIRE__STEP__OPERATION__NOT_SET;
    assert_outcome(SP_ERROR_INVALID);
    draft_step(&draft, WIRE__STEP__OPERATION_UPLOAD, 0, NULL);
    assert_outcome(SP_ERROR_INVALID);
    draft_step(&draft, WIRE__STEP__OPERATION_REMOVE, 1, operands);
    assert_outcome(SP_ERROR_INVALID);
    draft_step(&draft, WIRE__STEP__OPERATION_LIST, 0, NULL)->name = bytes_of("A");
    assert_outcome(SP_ERROR_INVALID);
}
END_TEST

START_TEST(the_server_checks_names_itself) {
    static uint8_t with_nul[] = "a\0b";
    draft_upload(&draft, "1")->name = (ProtobufCBinaryData){sizeof with_nul - 1, with_nul};
    assert_outcome(SP_ERROR_INVALID);
    draft_upload(&draft, "1")->name = bytes_of("../a");
    assert_outcome(SP_ERROR_INVALID);
    draft_download(&draft, sp_by_name("\x1b[2J"));
    assert_outcome(SP_ERROR_INVALID);
}
END_TEST

START_TEST(a_slot_is_filled_once_and_released_even_on_failure) {
    draft_upload(&draft, "1")->slot = UINT64_MAX;
    assert_outcome(SP_OK);
    draft_upload(&draft, "2")->slot = UINT64_MAX;
    assert_outcome(SP_ERROR_INVALID);
    draft_download(&draft, sp_by_name("absent"));
    draft_release(&draft, UINT64_MAX);
    assert_outcome(SP_ERROR_NOT_FOUND);
    ck_assert_uint_eq(stored_bytes(), 0);
    draft_download(&draft, SLOT(UINT64_MAX));
    assert_outcome(SP_ERROR_NOT_FOUND);
}
END_TEST

START_TEST(a_request_takes_effect_whole_or_not_at_all) {
    upload_text("5", SP_F64, &(sp_options){.name = "kept"});
    uint64_t before = stored_bytes();
    draft_upload(&draft, "1 2")->name = bytes_of("A");
    draft_upload(&draft, "3")->slot = 1;
    draft_step(&draft, WIRE__STEP__OPERATION_REMOVE, 1, &(sp_matrix){.name = "kept"});
    draft_multiply(&draft, sp_by_name("A"), SLOT(1))->name = bytes_of("C");
    ck_assert_uint_eq(assert_outcome(SP_ERROR_SHAPE), 4);
    ck_assert_uint_eq(stored_bytes(), before);
    ck_assert_uint_eq(report().names, 1);
    assert_text(sp_by_name("kept"), "5");
    draft_download(&draft, SLOT(1));
    assert_outcome(SP_ERROR_NOT_FOUND);
}
END_TEST

// Each request adds one to an entry, using its predecessor's result before any reply is read.
START_TEST(pipelined_requests_run_and_answer_in_order) {
    enum { COUNT = 100 };
    draft_upload(&draft, "1 1; . 1")->slot = 1;
    draft_upload(&draft, "1 0; . 1")->slot = 2;
    send_draft();
    for (uint64_t slot = 2; slot < 2 + COUNT; slot++) {
        Wire__Step *step = draft_multiply(&draft, SLOT(slot), SLOT(1));
        step->slot = slot + 1;
        step->name = bytes_of("latest");
        step->replace = true;
        draft_release(&draft, slot);
        draft.request.in_flight = slot - 1;
        send_draft();
    }
    for (uint64_t id = 1; id <= 1 + COUNT; id++)
        assert_reply(raw, id, SP_OK);
    assert_text(sp_by_name("latest"), "1 100; . 1");
}
END_TEST

START_TEST(requests_that_build_on_a_failure_fail_too) {
    upload_text("1 2", SP_F64, &(sp_options){.name = "A"});
    upload_text("3", SP_F64, &(sp_options){.name = "other"});
    Wire__Step *failing = draft_multiply(&draft, sp_by_name("A"), sp_by_name("A"));
    failing->slot = 1;
    failing->name = bytes_of("A");
    failing->replace = true;
    send_draft();
    const sp_matrix operands[] = {sp_by_name("A"), SLOT(1), sp_by_name("other")};
    for (int i = 0; i < COUNT_OF(operands); i++) {
        draft_download(&draft, operands[i]);
        draft.request.in_flight = i + 1;
        send_draft();
    }
    assert_reply(raw, 1, SP_ERROR_SHAPE);
    assert_reply(raw, 2, SP_ERROR_DEPENDENCY);
    assert_reply(raw, 3, SP_ERROR_NOT_FOUND);
    assert_reply(raw, 4, SP_OK);

    // A client that has seen the failure knows which value the name holds.
    draft_download(&draft, sp_by_name("A"));
    assert_outcome(SP_OK);
}
END_TEST

START_TEST(the_number_of_steps_has_a_limit) {
    static Wire__Step *steps[REQUEST_MAX_STEPS + 1];
    Wire__Step *step = draft_step(&draft, WIRE__STEP__OPERATION_REPORT, 0, NULL);
    for (int i = 0; i <= REQUEST_MAX_STEPS; i++)
        steps[i] = step;
    draft.request.steps = steps;
    draft.request.n_steps = REQUEST_MAX_STEPS + _i;
    size_t size = frame_size(&draft.request.base);
    uint8_t *frame = allocate(size, 1);
    frame_pack(&draft.request.base, 0, frame);
    raw_write(raw, frame, size);
    free(frame);
    assert_reply(raw, 1, _i ? SP_ERROR_LIMIT : SP_OK);
}
END_TEST

void add_request_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, greet, check_and_leave);
    tcase_add_loop_test(tests, unknown_enum_values, 0, 7);
    tcase_add_test(tests, steps_with_parts_missing_or_to_spare);
    tcase_add_test(tests, the_server_checks_names_itself);
    tcase_add_test(tests, a_slot_is_filled_once_and_released_even_on_failure);
    tcase_add_test(tests, a_request_takes_effect_whole_or_not_at_all);
    tcase_add_test(tests, pipelined_requests_run_and_answer_in_order);
    tcase_add_test(tests, requests_that_build_on_a_failure_fail_too);
    tcase_add_loop_test(tests, the_number_of_steps_has_a_limit, 0, 2);
}

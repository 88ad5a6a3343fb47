#include "client_lib/files/fault.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "proto/name.h"
#include "proto/size.h"

enum {
    ESCAPE_BYTES = 4, // \xNN
    QUOTED_MAX = 44,
    PATH_SHOWN_MAX = 512, // leaves room for the cause
};

Fault *fault_on_line(Fault *fault, int64_t line) {
    if (!fault->error.status)
        fault->line = line;
    return fault;
}

sp_status fault_from_errno(Fault *fault, const char *action) {
    char room[128];
    return fault_set(fault, SP_ERROR_FILE, "cannot %s: %s", action,
                     strerror_r(errno, room, sizeof room));
}

sp_status fault_no_memory(Fault *fault, uint64_t bytes) {
    return fault_set(fault, SP_ERROR_MEMORY, "out of memory: cannot allocate %s",
                     size_text(bytes).text);
}

static char *put_byte(char *out, char byte) {
    bool printable = byte >= ' ' && byte <= '~';
    return out + snprintf(out, ESCAPE_BYTES + 1, printable ? "%c" : "\\x%02x", (unsigned char)byte);
}

Quote quote(const char *begin, const char *end) {
    _Static_assert(sizeof(Quote) >= (size_t)QUOTED_MAX * ESCAPE_BYTES + sizeof "\"...\"", "room");
    Quote quoted = {"\""};
    char *out = quoted.text + 1;
    for (int shown = 0; begin < end && shown < QUOTED_MAX; shown++)
        out = put_byte(out, *begin++);
    snprintf(out, sizeof "...\"", "%s\"", begin < end ? "..." : "");
    return quoted;
}

// The bytes of the character at `text` if a name may hold it, which makes it safe to print; else 0.
static size_t safe_character(const char *text) {
    size_t length = 1;
    while ((text[length] & 0xc0) == 0x80)
        length++;
    Error ignored = {0};
    return length > 1 && !name_check(text, length, &ignored) ? length : 0;
}

static char *put_path(char *out, const char *path) {
    const char *limit = out + PATH_SHOWN_MAX;
    while (*path && out < limit) {
        size_t length = safe_character(path);
        out = length ? mempcpy(out, path, length) : put_byte(out, *path);
        path += length ? length : 1;
    }
    return *path ? mempcpy(out, "...", 3) : out;
}

sp_status fault_report(const Fault *fault, const char *path, spfile_error *out) {
    if (out && fault->error.status) {
        char *next = put_path(out->message, path && *path ? path : "\"\"");
        const char *end = out->message + sizeof out->message;
        if (fault->line)
            next += snprintf(next, end - next, ":%" PRId64, fault->line);
        snprintf(next, end - next, ": %s", fault->error.message);
    } else if (out) {
        out->message[0] = '\0';
    }
    return fault->error.status;
}

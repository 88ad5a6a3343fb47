// Running the programs that were built beside this one.
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "tests/support/scratch.h"

// The path of another program of this build, such as "spserver".
Path program_path(const char *name);

// Starts a command, whose arguments end with NULL. Its stderr goes to `log` unless that is NULL.
// It gets SIGTERM if the calling thread ends first.
pid_t process_start(const char *const *arguments, const char *log);

// Whether it has ended. process_wait must still be called.
bool process_has_ended(pid_t process);

// Gives its exit status, or 128 plus the signal that ended it.
int process_wait(pid_t process);

// For loops that wait for another process: `for (Patience p = {0}; !done && keep_waiting(&p);)`.
// It sleeps a moment, and gives false after so long that the other process must be stuck.
typedef struct Patience {
    int naps;
} Patience;

bool keep_waiting(Patience *patience);

#endif

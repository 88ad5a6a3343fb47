#include "tests/support/process.h"

#include <err.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

Path program_path(const char *name) {
    Path self = {{0}};
    if (readlink("/proc/self/exe", self.text, sizeof self.text - 1) < 0)
        err(EXIT_FAILURE, "cannot find this program's directory");
    return path_join(dirname(self.text), name);
}

pid_t process_start(const char *const *arguments, const char *log) {
    enum { EXIT_CANNOT_RUN = 127 };
    pid_t process = fork();
    if (process < 0)
        err(EXIT_FAILURE, "cannot start %s", arguments[0]);
    if (process > 0)
        return process;
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && (!log || freopen(log, "w", stderr)))
        execvp(arguments[0], (char *const *)arguments);
    warn("cannot run %s", arguments[0]);
    _exit(EXIT_CANNOT_RUN);
}

bool process_has_ended(pid_t process) {
    siginfo_t info = {0};
    return waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int process_wait(pid_t process) {
    int status;
    if (waitpid(process, &status, 0) != process)
        err(EXIT_FAILURE, "cannot wait for process %d", process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool keep_waiting(Patience *patience) {
    enum { NAP_US = 2000, NAPS_MAX = 30000 };
    usleep(NAP_US);
    return ++patience->naps < NAPS_MAX;
}

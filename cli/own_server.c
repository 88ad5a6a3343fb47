// Clients that race take turns at a lock beside the socket. Each tries the socket again once it has
// the lock, and the one that spawns a server keeps the lock until that answers or dies.
#include "cli/own_server.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/address.h"
#include "proto/clock.h"

#define SERVER_PROGRAM "spserver"
#define IDLE_EXIT_S "1800"

enum { PATIENCE_S = 120, RETRY_US = 2000 };

typedef struct Launch {
    Cli *cli;
    Address address;
    const char *token;
    char log_path[PATH_MAX];
    off_t log_start; // where this server's lines begin
    pid_t pid;
} Launch;

static void path_beside(const char *neighbour, const char *name, char path[PATH_MAX]) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", neighbour);
    snprintf(path, PATH_MAX, "%s/%s", dirname(copy), name);
}

static int open_private(const char *path, Error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        error_set(error, SP_ERROR_FILE, "cannot open %s: %m", path);
    return fd;
}

static sp_status reconnect(const Launch *launch) {
    sp_disconnect(launch->cli->connection);
    sp_connect_options options = {.address = launch->address.text, .token = launch->token};
    return sp_connect(&options, &launch->cli->connection);
}

// The server beside this program is of the same build, so it goes before one on PATH.
static void find_program(char path[PATH_MAX]) {
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self)) {
        path_beside(self, SERVER_PROGRAM, path);
        if (access(path, X_OK) == 0)
            return;
    }
    snprintf(path, PATH_MAX, "%s", SERVER_PROGRAM);
}

// The server keeps nothing of its caller's: a pipe left open in it would hang `$(spclient ...)`.
// Returns 0 or an errno.
static int spawn_detached(char *const argv[], int log, pid_t *pid) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");

    int failure = posix_spawnp(pid, argv[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static sp_status spawn_server(Launch *launch) {
    Error *error = &launch->cli->error;
    path_beside(launch->address.local.sun_path, "spserver.log", launch->log_path);
    int log = open_private(launch->log_path, error);
    if (log < 0)
        return error->status;
    launch->log_start = lseek(log, 0, SEEK_END);
    char program[PATH_MAX];
    find_program(program);
    int failure =
        spawn_detached((char *[]){program, "--idle-exit", IDLE_EXIT_S, NULL}, log, &launch->pid);
    close(log);
    if (failure)
        return error_set(error, SP_ERROR_NO_SERVER,
                         "no server runs, and %s, sought beside spclient and on PATH, cannot be "
                         "started: %s",
                         program, strerror(failure));
    return SP_OK;
}

// Leaves `line` as it is if the server wrote nothing.
static void read_last_log_line(const Launch *launch, char line[SP_MESSAGE_MAX]) {
    FILE *log = fopen(launch->log_path, "re");
    if (!log)
        return;
    fseeko(log, launch->log_start, SEEK_SET);
    for (char next[SP_MESSAGE_MAX]; fgets(next, sizeof next, log);)
        if (next[0] != '\n')
            snprintf(line, SP_MESSAGE_MAX, "%.*s", (int)strcspn(next, "\n"), next);
    fclose(log);
}

static sp_status explain_death(const Launch *launch, int wait_status) {
    char cause[SP_MESSAGE_MAX];
    if (WIFSIGNALED(wait_status)) {
        snprintf(cause, sizeof cause, "%s", strsignal(WTERMSIG(wait_status)));
    } else {
        snprintf(cause, sizeof cause, "exit status %d", WEXITSTATUS(wait_status));
        read_last_log_line(launch, cause);
    }
    return error_set(&launch->cli->error, SP_ERROR_NO_SERVER,
                     "your own server did not start: %s (its log is %s)", cause, launch->log_path);
}

static sp_status await_answer(const Launch *launch, bool *started) {
    for (int64_t deadline = clock_ns() + PATIENCE_S * NS_PER_S; clock_ns() < deadline;) {
        // Even a death is followed by a try: it may have given way to a server started by hand.
        int wait_status = 0;
        bool alive = waitpid(launch->pid, &wait_status, WNOHANG) == 0;
        sp_status status = reconnect(launch);
        if (!server_is_absent(status)) {
            *started = alive;
            return cli_check(launch->cli, status);
        }
        if (!alive)
            return explain_death(launch, wait_status);
        usleep(RETRY_US);
    }
    return error_set(&launch->cli->error, SP_ERROR_NO_SERVER,
                     "your own server (pid %d) has not answered in %d s; its log is %s",
                     launch->pid, PATIENCE_S, launch->log_path);
}

static sp_status start_under_lock(Launch *launch, bool *started) {
    sp_status status = reconnect(launch);
    if (!server_is_absent(status))
        return cli_check(launch->cli, status);
    if (spawn_server(launch))
        return launch->cli->error.status;
    return await_answer(launch, started);
}

sp_status own_server_start(Cli *cli, const char *token, bool *started) {
    Launch launch = {.cli = cli, .token = token};
    if (address_of_user(&launch.address, &cli->error) ||
        address_make_private_directory(&launch.address, &cli->error))
        return cli->error.status;
    char lock_path[PATH_MAX];
    path_beside(launch.address.local.sun_path, "start.lock", lock_path);
    int lock = open_private(lock_path, &cli->error);
    if (lock < 0)
        return cli->error.status;
    if (flock(lock, LOCK_EX) == 0)
        start_under_lock(&launch, started);
    else
        error_set(&cli->error, SP_ERROR_FILE, "cannot lock %s: %m", lock_path);
    close(lock);
    return cli->error.status;
}

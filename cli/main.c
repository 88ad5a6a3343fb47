// spclient, the command line of spserver.
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/json.h"
#include "cli/parse.h"
#include "cli/text.h"

enum { EXIT_MISUSE = 2 };

// If the caller closed stdout, the socket would take its number and results would go to the server.
// Writes to these stand-ins fail, as they should.
static void occupy_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

static void show_version(const Cli *cli) {
    if (cli->options[OPTION_JSON]) {
        Json json = json_begin();
        json_text(&json, "version", SP_VERSION);
        json_close_object(&json);
    } else {
        puts("spclient " SP_VERSION);
    }
}

static void show_error(const Cli *cli) {
    text_remark("%s", cli->error.message);
    if (cli->misused)
        fprintf(stderr, "Try `spclient %s%s--help`.\n", cli->command ? cli->command->name : "",
                cli->command ? " " : "");
    if (cli->options[OPTION_JSON]) {
        Json json = json_begin();
        json_open_object(&json, "error");
        json_text(&json, "status", cli->misused ? "usage" : sp_status_name(cli->error.status));
        json_text(&json, "message", cli->error.message);
        json_close_object(&json);
        json_close_object(&json);
    }
}

static void run(Cli *cli) {
    if (cli->options[OPTION_HELP])
        help_print(cli->command);
    else if (cli->options[OPTION_VERSION])
        show_version(cli);
    else
        cli->command->run(cli);
}

int main(int argc, char **argv) {
    occupy_standard_descriptors();
    // Whole lines, so that those of several processes do not mix.
    setvbuf(stderr, NULL, _IOLBF, 0);

    Cli cli = {0};
    if (parse_command_line(&cli, argc, argv) == SP_OK)
        run(&cli);
    if (cli.error.status)
        show_error(&cli);
    bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (!written)
        text_remark("cannot write to stdout: %m");

    sp_disconnect(cli.connection);
    free(cli.arguments);
    if (cli.misused)
        return EXIT_MISUSE;
    return cli.error.status || !written ? EXIT_FAILURE : EXIT_SUCCESS;
}

#include "cli/help.h"

#include <stdio.h>

enum { DESCRIPTION_COLUMN = 24 };

static void pad_to_description(int column) {
    printf("%*s", DESCRIPTION_COLUMN - column, "");
}

static void print_options(const char *heading, OptionSet set) {
    if (set)
        printf("\n%s:\n", heading);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        if (!(set >> id & 1))
            continue;
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        column += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
        pad_to_description(column);
        if (option->choices)
            printf("%s: %s\n", option->help, choices_text(option->choices).text);
        else
            puts(option->help);
    }
}

static void print_command(const Command *command) {
    printf("Usage: spclient %s [OPTION]...%s%s\n\n%s.\n%s", command->name,
           *command->arguments ? " " : "", command->arguments, command->summary, command->details);
    print_options("Options", command->options);
    print_options("Options of every command", GLOBAL_OPTIONS);
    printf("\nExamples:\n%s", command->examples);
}

static void print_program(void) {
    puts("Usage: spclient [OPTION]... COMMAND [ARGUMENT]...\n\n"
         "Keep sparse matrices on an spserver, and compute with them there.\n"
         "If you have no server, the first command that needs one starts it.\n\n"
         "Commands:");
    for (const Command *command = command_table; command->name; command++) {
        pad_to_description(printf("  %s %s", command->name, command->arguments));
        puts(command->summary);
    }
    puts("\nA matrix operand is a name, @HANDLE or a file, with .T after it for the transpose\n"
         "or .H for the conjugate transpose. Whatever holds a dot or a slash is a file.");
    print_options("Options of every command", GLOBAL_OPTIONS);
    puts("\nExamples:\n"
         "  spclient upload A.mtx\n"
         "  spclient spgemm A A.T --as C\n"
         "  spclient download C C.mtx\n"
         "  spclient spgemm --help\n\n"
         "Exit status: 0, 1 for a failure, 2 for a wrong command line.");
}

void help_print(const Command *command) {
    if (command)
        print_command(command);
    else
        print_program();
}

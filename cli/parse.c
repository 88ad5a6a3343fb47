#include "cli/parse.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/numbers.h"

enum { NOT_AN_OPTION = 1, FIRST_LONG_CODE = 256 };

// The option table, as getopt_long takes it.
typedef struct Grammar {
    struct option words[OPTION_COUNT + 1];
    char letters[2 * OPTION_COUNT + 3];
} Grammar;

static Grammar make_grammar(void) {
    // The dash gives arguments in order, among the options. The colon keeps getopt quiet.
    Grammar grammar = {.letters = "-:"};
    char *letter = strchr(grammar.letters, '\0');
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        grammar.words[id] =
            (struct option){option->name, option->value_name ? required_argument : no_argument,
                            NULL, FIRST_LONG_CODE + id};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value_name)
            *letter++ = ':';
    }
    return grammar;
}

// Gives OPTION_COUNT for a code of getopt's that is no option.
static int option_of_code(int code) {
    int id = 0;
    while (id < OPTION_COUNT && code != FIRST_LONG_CODE + id &&
           !(code && code == option_table[id].letter))
        id++;
    return id;
}

static void take_choice(Cli *cli, int id) {
    const Option *option = &option_table[id];
    const Choice *choice = option->choices;
    while (choice->name && strcmp(choice->name, cli->options[id]) != 0)
        choice++;
    if (!choice->name)
        CLI_MISUSE(cli, "--%s takes %s, not %s", option->name, choices_text(option->choices).text,
                   cli->options[id]);
    cli->integers[id] = choice->value;
}

static void take_number(Cli *cli, int id) {
    const Option *option = &option_table[id];
    const char *text = cli->options[id];
    if (option->number == NUMBER_COUNT) {
        if (!number_parse_count(text, &cli->integers[id]))
            CLI_MISUSE(cli, "--%s takes a whole number from 1, not %s", option->name, text);
    } else if (!number_parse_scalar(text, &cli->scalars[id]) ||
               (option->number == NUMBER_REAL && cli->scalars[id].im != 0)) {
        CLI_MISUSE(cli, "--%s takes a finite %s, not %s", option->name,
                   option->number == NUMBER_REAL ? "real number" : "number such as -0.5 or 1+2i",
                   text);
    }
}

static void take_option(Cli *cli, int id, const char *value) {
    const Option *option = &option_table[id];
    if (value && cli->options[id])
        CLI_MISUSE(cli, "--%s is given twice", option->name);
    if (value && !*value)
        CLI_MISUSE(cli, "--%s cannot be empty", option->name);
    cli->options[id] = value ? value : "";
    if (option->choices)
        take_choice(cli, id);
    if (option->number)
        take_number(cli, id);
}

static void refuse_option(Cli *cli, const char *word) {
    int id = option_of_code(optopt);
    if (id < OPTION_COUNT)
        CLI_MISUSE(cli, "--%s %s", option_table[id].name,
                   option_table[id].value_name ? "needs a value" : "takes no value");
    else if (optopt)
        CLI_MISUSE(cli, "there is no option -%c", optopt);
    else
        CLI_MISUSE(cli, "there is no option %s", word);
}

static void take_word(Cli *cli, const char *word) {
    if (cli->command) {
        cli->arguments[cli->argument_count++] = word;
    } else if (!cli->options[OPTION_HELP] && strcmp(word, "help") == 0) {
        take_option(cli, OPTION_HELP, NULL);
    } else if (!cli->error.status) {
        const Command *command = command_table;
        while (command->name && strcmp(command->name, word) != 0)
            command++;
        if (command->name)
            cli->command = command;
        else
            CLI_MISUSE(cli, "there is no command %s", word);
    }
}

static void check_against_others(Cli *cli, const Option *option) {
    for (int other = 0; other < OPTION_COUNT; other++) {
        const char *name = option_table[other].name;
        if (option->needs >> other & 1 && !cli->options[other])
            CLI_MISUSE(cli, "--%s needs --%s", option->name, name);
        if (option->excludes >> other & 1 && cli->options[other])
            CLI_MISUSE(cli, "--%s cannot go with --%s", option->name, name);
    }
}

static void check_against_command(Cli *cli) {
    const Command *command = cli->command;
    if (!command) {
        CLI_MISUSE(cli, "a command is needed");
        return;
    }
    for (int id = 0; id < OPTION_COUNT; id++)
        if (cli->options[id] && !((command->options | GLOBAL_OPTIONS) >> id & 1))
            CLI_MISUSE(cli, "%s has no use for --%s", command->name, option_table[id].name);
    for (int id = 0; id < OPTION_COUNT; id++)
        if (cli->options[id])
            check_against_others(cli, &option_table[id]);
    if (cli->argument_count < command->min_arguments)
        CLI_MISUSE(cli, "%s needs %s", command->name, command->arguments);
    if (cli->argument_count > command->max_arguments)
        CLI_MISUSE(cli, "%s is one argument too many for %s",
                   cli->arguments[command->max_arguments], command->name);
}

sp_status parse_command_line(Cli *cli, int argc, char **argv) {
    cli->arguments = calloc(argc, sizeof *cli->arguments);
    if (!cli->arguments)
        return error_set(&cli->error, SP_ERROR_MEMORY, "there is no memory for the command line");
    Grammar grammar = make_grammar();
    for (int code; (code = getopt_long(argc, argv, grammar.letters, grammar.words, NULL)) != -1;) {
        int id = option_of_code(code);
        if (code == NOT_AN_OPTION)
            take_word(cli, optarg);
        else if (id < OPTION_COUNT)
            take_option(cli, id, optarg);
        else
            refuse_option(cli, argv[optind - 1]);
    }
    while (optind < argc) // after "--"
        take_word(cli, argv[optind++]);
    if (!cli->options[OPTION_HELP] && !cli->options[OPTION_VERSION])
        check_against_command(cli);
    return cli->error.status;
}

/* Prints the schema of the settings, or a template with each of its @NAME@ lines filled in from stile's tables. */
#include "packaging/describe.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/text.h"

#define MAX_TEMPLATE (1 << 20)

static const struct part {
    const char *line;
    int (*print)(void);
} parts[] = {
    { "@COMMAND_WORDS@", print_command_words },     { "@CASE_OPTIONS@", print_case_options },
    { "@CASE_VALUES@", print_case_values },         { "@CASE_OPERANDS@", print_case_operands },
    { "@ZSH_COMMANDS@", print_zsh_commands },       { "@ZSH_OPTIONS@", print_zsh_options },
    { "@FISH_OPTIONS@", print_fish_options },       { "@FISH_OPERANDS@", print_fish_operands },
    { "@MANUAL_COMMANDS@", print_manual_commands }, { "@MANUAL_OPTIONS@", print_manual_options },
    { "@MANUAL_KEYS@", print_manual_keys },
};

void print_escaped(const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            putchar('\\');
        putchar(*text);
    }
}

static int fill_line(const char *line)
{
    for (size_t i = 0; i < COUNT(parts); i++)
        if (text_equal(line, parts[i].line))
            return parts[i].print();
    if (*line == '@')
        return -EINVAL;
    puts(line);
    return 0;
}

static int fill(const char *path)
{
    auto_buf text = { 0 };
    int r = read_file_at(AT_FDCWD, path, MAX_TEMPLATE, &text);

    for (char *rest = text.data; r >= 0 && rest && *rest;)
        r = fill_line(strsep(&rest, "\n"));
    return r;
}

int main(int argc, char **argv)
{
    int r;

    if (argc != 2) {
        fputs("usage: describe --schema | TEMPLATE\n", stderr);
        return EXIT_FAILURE;
    }
    if (text_equal(argv[1], "--schema"))
        r = print_schema();
    else
        r = fill(argv[1]);
    if (r >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        r = -EIO;
    if (r < 0)
        fprintf(stderr, "describe: %s: %s\n", argv[1], strerror(-r));
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

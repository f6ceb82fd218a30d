/* The tables, as the man pages need them. */
#include "base/text.h"
#include "packaging/describe.h"
#include "packaging/schema.h"
#include "policy/settings/numbers.h"

static void print_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text, "*_\\");
    fputs(after, stdout);
}

static int print_lines(const char *before, const char *lines, const char *after, const char *between)
{
    auto_free char *copy = strdup(lines);

    for (char *rest = copy; rest;) {
        print_text(before, strsep(&rest, "\n"), after);
        puts(rest ? between : "");
    }
    if (!copy)
        return -ENOMEM;
    return 0;
}

static int print_command(const struct command *command)
{
    const char *separator = "\n\n\tOptions: ";

    if (print_lines("*stile ", command->usage, "*", "++") < 0)
        return -ENOMEM;
    print_text("\t", command->summary, "");
    for_options(row, command) {
        if (text_equal(row->name, "help"))
            continue;
        printf("%s*--%s*", separator, row->name);
        separator = ", ";
    }
    puts("\n\n\t```");
    if (print_lines("\tstile ", command->examples, "", "") < 0)
        return -ENOMEM;
    puts("\t```\n");
    return 0;
}

int print_manual_commands(void)
{
    for_commands(command)
        if (print_command(command) < 0)
            return -ENOMEM;
    return 0;
}

int print_manual_options(void)
{
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (row->letter)
            printf("*-%c*, ", row->letter);
        printf("*--%s*", row->name);
        if (row->value)
            print_text(" _", row->value, "_");
        print_text("\n\t", row->help, "\n");
        if (row->key)
            printf("\t(setting: *%s*)\n", row->key);
        putchar('\n');
    }
    return 0;
}

static const char *key_form(const struct key *key)
{
    static const char *const forms[] = {
        [KEY_LIST] = "list of strings",
        [KEY_SWITCH] = "true|false",
        [KEY_SECONDS] = "seconds",
        [KEY_NUMBER] = "number",
        [KEY_TEXT] = "string",
        [KEY_COUNT] = "whole number",
        [KEY_SIZE] = "size",
    };

    if (key->choices)
        return key->choices;
    return forms[key->type];
}

static void print_tightening(const struct key *key)
{
    bool more = key->tightening == TIGHTENS_BY_MORE;

    if (key->tightening == TIGHTENS_NEVER)
        return;
    if (key->type == KEY_LIST)
        puts("\tA project may add to it.");
    else if (key->type == KEY_SWITCH)
        printf("\tA project may turn it %s.\n", more ? "on" : "off");
    else if (key_holds_number(key))
        printf("\tA project may %s it.\n", more ? "raise" : "lower");
    else
        printf("\tA project may move it to %s choice.\n", more ? "a later" : "an earlier");
}

int print_manual_keys(void)
{
    for (const struct key *key = settings_keys; key->name; key++) {
        auto_json *schema = key_schema(key);
        auto_free char *initial = json_dumps(json_object_get(schema, "default"), JSON_ENCODE_ANY);

        if (!schema)
            return -EINVAL;
        printf("*%s*: _%s_\n", key->name, key_form(key));
        print_text("\t", key->help, "\n");
        if (initial)
            printf("\tDefault: %s.\n", initial);
        for (const struct option_row *row = option_rows; row->name; row++)
            if (row->key && text_equal(row->key, key->name))
                printf("\tOption: *--%s*.\n", row->name);
        print_tightening(key);
        putchar('\n');
    }
    return 0;
}

#include "policy/refusal/looks.h"

#include <ctype.h>
#include <limits.h>

#include "base/buf.h"
#include "base/path.h"
#include "base/text.h"

/* Smaller numbers are more likely to be such as the 4 of `lsof -i 4`. */
#define LEAST_NUMBER 10

static void note_number(struct looks *looks, long number)
{
    looks->numbers[looks->count++ % COUNT(looks->numbers)] = (int)number;
    looks->at_any = true;
}

/* Those in ":3000", "3000/tcp", "-p81,82" and "( sport = :80 )", but none of an address. Returns whether there is one.
 */
static bool note_numbers_in(struct looks *looks, const char *word)
{
    bool found = false;

    for (const char *at = word; *at; at++) {
        long number;
        char *end;

        if (!isdigit((unsigned char)*at) || (at > word && !strchr(":, p", at[-1])))
            continue;
        number = strtol(at, &end, 10);
        if (number < LEAST_NUMBER || number > INT_MAX || !strchr(",/ )", *end))
            continue;
        note_number(looks, number);
        found = true;
    }
    return found;
}

static bool note_numbers(struct looks *looks, char *const *words)
{
    bool found = false;

    for (; *words; words++)
        found |= note_numbers_in(looks, *words);
    return found;
}

static bool has_option(char *const *words, char letter, const char *long_start)
{
    for (; *words; words++) {
        if (long_start && after_prefix(*words, long_start))
            return true;
        if (**words == '-' && (*words)[1] != '-' && strchr(*words, letter))
            return true;
    }
    return false;
}

/* With no options but those for the form of its output, lsof lists everything. */
static bool selects_nothing(char *const *words)
{
    for (; *words; words++)
        if (**words != '-' || (*words)[strspn(*words, "-nPwl")])
            return false;
    return true;
}

/* As in `ls -l /proc/4711/fd`. */
static void note_descriptor_folders(struct looks *looks, char *const *words)
{
    for (; *words; words++) {
        const char *rest = after_prefix(*words, "/proc/");
        char *end;
        long pid;

        if (!rest)
            continue;
        pid = strtol(rest, &end, 10);
        if (pid > 0 && pid <= INT_MAX && after_prefix(end, "/fd"))
            note_number(looks, pid);
    }
}

void looks_note(struct looks *looks, const char *name, char *const *argv)
{
    char *const *words = argv + 1;
    bool lists_ports = false, names_some = false;

    note_descriptor_folders(looks, words);
    if (word_in_list(name, "ss netstat"))
        lists_ports = has_option(words, 'p', "--pro");
    if (text_equal(name, "lsof"))
        lists_ports = has_option(words, 'i', NULL) || selects_nothing(words);
    if (lists_ports || word_in_list(name, "lsof fuser"))
        names_some = note_numbers(looks, words);
    if (lists_ports && !names_some)
        looks->at_any = looks->at_every_port = true;
}

bool looks_name(const struct looks *looks, int number)
{
    for (size_t i = 0; i < COUNT(looks->numbers); i++)
        if (looks->numbers[i] == number)
            return true;
    return false;
}

/* The pattern is taken as plain text, which is what most are. */
bool kill_aims_at(char *const *argv, char *const *words)
{
    auto_buf line = { 0 };

    if (!word_in_list(path_name(argv[0]), "pkill killall"))
        return false;
    for (; words && *words; words++)
        buf_printf(&line, "%s ", *words);
    for (argv++; *argv; argv++)
        if (**argv && **argv != '-' && strstr(buf_text(&line), *argv))
            return true;
    return false;
}

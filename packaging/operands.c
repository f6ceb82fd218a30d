#include "packaging/operands.h"

#include <ctype.h>

#include "base/text.h"
#include "packaging/describe.h"
#include "policy/settings/settings.h"

static const struct {
    const char *placeholder, *offer;
} offers[] = {
    { "PATH", "@file" },      { "FILE", "@file" },
    { "DIR", "@folder" },     { "PROGRAM", "@program" },
    { "PREFIX", "@program" }, { "RUN", "@run" },
    { "TASK", "@task" },      { "WHEN", "today yesterday @run" },
    { "N|last", "last" },     { "NAME", "@session" },
    { "ID", "@question" },    { "AGENT", "claude codex gemini cursor opencode trae copilot" },
};

static void offer_keys(char *offer, size_t size)
{
    for (const struct key *key = settings_keys; key->name; key++) {
        size_t used = strlen(offer);

        if (key_holds_one_value(key))
            snprintf(offer + used, size - used, "%s%s", used ? " " : "", key->name);
    }
}

void offer_for(const char *placeholder, char *offer, size_t size)
{
    copy_text(offer, size, islower((unsigned char)*placeholder) ? placeholder : "");
    for (char *bar; (bar = strchr(offer, '|'));)
        *bar = ' ';
    for (size_t i = 0; i < COUNT(offers); i++)
        if (text_equal(placeholder, offers[i].placeholder))
            copy_text(offer, size, offers[i].offer);
    if (text_equal(placeholder, "KEY"))
        offer_keys(offer, size);
}

/* `firsts` is the line's first operand, whose choices each need a pattern of their own. */
static void report(const char *command, int place, char *word, const char *firsts,
                   void (*each)(const struct operand *operand))
{
    bool repeats = strstr(word, "...");
    struct operand operand;
    char places[16];

    word[strcspn(word, ".]")] = '\0';
    offer_for(word, operand.offer, sizeof(operand.offer));
    snprintf(places, sizeof(places), repeats ? "[%d-9]" : "%d", place);
    for (int length; *operand.offer && *firsts; firsts += length + (firsts[length] == '|')) {
        length = (int)strcspn(firsts, "|");
        snprintf(operand.pattern, sizeof(operand.pattern), "%s:%s:%.*s", command, places, length, firsts);
        each(&operand);
    }
}

static void read_usage(char *line, void (*each)(const struct operand *operand))
{
    const char *command = strsep(&line, " "), *firsts = "*";
    bool is_value = false;
    int place = 0;

    while (line) {
        char *word = strsep(&line, " ");

        word += *word == '[';
        if (is_value || *word == '-' || text_equal(word, "OPTIONS]")) {
            is_value = *word == '-' && !text_equal(word, "--") && !ends_with(word, "]");
            continue;
        }
        report(command, place, word, firsts, each);
        if (place++ == 0 && islower((unsigned char)*word))
            firsts = word;
    }
}

int for_each_operand(void (*each)(const struct operand *operand))
{
    for_commands(command) {
        auto_free char *usage = strdup(command->usage);

        if (!usage)
            return -ENOMEM;
        for (char *rest = usage; rest;)
            read_usage(strsep(&rest, "\n"), each);
    }
    return 0;
}

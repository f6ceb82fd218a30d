/* stile allow add, remove and list. */
#include "app/cli/commands.h"
#include "app/options/requests.h"
#include "base/escape.h"
#include "base/output.h"
#include "base/text.h"
#include "policy/risk/allowlist.h"
#include "policy/settings/setup.h"
#include "supervisor/platform.h"
#include "supervisor/risk/removal_reach.h"
#include "supervisor/setup/save.h"

/* The prefix is one quoted operand, or a word each. */
static int read_prefix(char *const *operands, struct strv *words, struct error *error)
{
    const char *why = "it is empty";
    int r;

    if (!operands[0])
        r = -EINVAL;
    else if (operands[1])
        r = strv_add_all(words, operands);
    else
        r = line_words(operands[0], words, &why);
    if (r < 0)
        return fail(error, r, "a prefix is the plain or quoted first words of one command: %s", why);
    return 0;
}

/* All that follows the action is the prefix, so an option there would be saved as a word of it. */
static int refuse_stray_option(char *const *operands, struct error *error)
{
    const char *stray = operands[0];

    if (stray && *stray != '-') {
        if (strchr(stray, ' ') && !strchr(stray, '/'))
            stray = operands[1];
        else
            stray = NULL;
    }
    if (stray && *stray == '-')
        return fail(error, -EINVAL, "unknown option %.80s for stile allow; see stile allow --help", stray);
    return 0;
}

static bool removes_home(const struct setup *setup, const struct strv *words)
{
    static const struct entries none;
    auto_risk risk = { 0 };

    return risk_judge(words->items, JUDGE_AHEAD, &none, &none, &risk) == 0 &&
           removal_reach_of(&(struct risk_context){ setup, setup->world.cwd }, &risk) == REACHES_HOME;
}

static bool says(const struct entry *entry, const char *spelled)
{
    auto_strv words = { 0 };
    auto_buf line = { 0 };
    const char *why;

    if (line_words(entry->text, &words, &why) == 0)
        quote_command(&line, words.items);
    return text_equal(buf_text(&line), spelled);
}

static int change(const struct setup *setup, bool add, char *const *operands, struct error *error)
{
    const struct entries *entries = &setup->settings.allow;
    auto_buf prefix = { 0 };
    auto_strv words = { 0 };
    bool found = false;
    int r = 0;

    if (add)
        r = refuse_stray_option(operands, error);
    if (r < 0)
        return r;
    r = read_prefix(operands, &words, error);
    if (r < 0)
        return r;
    quote_command(&prefix, words.items);
    if (add && allowlist_objection(&words))
        return fail(error, -EPERM, "will not allowlist %s: %s", buf_text(&prefix), allowlist_objection(&words));
    if (add && removes_home(setup, &words))
        return fail(error, -EPERM, "will not allowlist %s: it reaches your whole home folder", buf_text(&prefix));
    for (size_t i = 0; r == 0 && i < entries->count; i++) {
        if (!says(&entries->items[i], buf_text(&prefix)))
            continue;
        found = true;
        if (add)
            r = 0;
        else
            r = save_removal(&setup->world, "allow", entries->items[i].text, error);
    }
    if (found)
        return r;
    if (!add)
        return fail(error, -ENOENT, "%s is not in the allowlist; see stile allow list", buf_text(&prefix));
    return save_entry(&setup->world, "allow", buf_text(&prefix), error);
}

int cmd_allow(const struct arguments *arguments, struct error *error)
{
    const char *action = text_or(arguments->operands[0], "");
    char **rest = arguments->operands + !!*action;
    auto_setup setup = { 0 };
    int r = 0;

    if (!word_in_list(action, "add remove list") || (text_equal(action, "list") && *rest))
        return fail(error, -EINVAL, "stile allow takes add PREFIX, remove PREFIX or list");
    if (!text_equal(action, "list"))
        r = require_outside("change the allowlist", error);
    if (r < 0)
        return r;
    r = load_from_options(setup_load, &setup, arguments, error);
    if (r < 0)
        return r;
    if (!text_equal(action, "list"))
        return change(&setup, text_equal(action, "add"), rest + (*rest && text_equal(*rest, "--")), error);
    for (size_t i = 0; i < setup.settings.allow.count; i++)
        print_line("%s", setup.settings.allow.items[i].text);
    return 0;
}

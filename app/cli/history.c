#include "app/cli/history.h"

#include "base/text.h"
#include "supervisor/platform.h"

struct range_request range_from_options(const struct arguments *arguments)
{
    return (struct range_request){ .task = option_value(arguments, "task"),
                                   .turn = option_value(arguments, "turn"),
                                   .since = option_value(arguments, "since") };
}

/* As with any operand, `--` may stand before a run. */
static bool is_lone_run(const struct step_request *request, const struct arguments *arguments)
{
    char *const *words = arguments->operands;
    char id[RUN_ID_SIZE];
    auto_close int folder = -1;
    struct error error;

    if (!words[0] || words[1] || range_is_given(&request->range))
        return false;
    if (strlen(words[0]) == SHORT_ID_LENGTH && !words[0][strspn(words[0], HEX_DIGITS)])
        folder = store_find_run(request->setup, words[0], id, &error);
    return folder >= 0 || is_run_name(words[0]);
}

int step_request_read(struct step_request *request, struct strv *paths, const char *command,
                      const struct arguments *arguments, struct error *error)
{
    char *const *words = arguments->operands, *const *dashed = arguments->after_dashes;

    request->range = range_from_options(arguments);
    request->adopt = option_value(arguments, "project");
    /* A script's empty list of paths must not stand for all of them. */
    if (dashed && !*dashed)
        return fail(error, -EINVAL, "there is no path after --");
    if (dashed && words == dashed && is_lone_run(request, arguments))
        dashed++;
    if (*words && words != dashed)
        request->name = *words++;
    if (*words && words != dashed)
        return fail(error, -EINVAL, "stile %s takes one run; put -- before paths", command);
    if (request->name && range_is_given(&request->range))
        return fail(error, -EINVAL, "stile %s takes a run or a range, not both; put -- before paths", command);
    for (; *words; words++) {
        int r = add_given_path(paths, request->setup, *words);

        if (r < 0)
            return fail_with_cause(error, r, "cannot use the path \"%.200s\"", *words);
        request->paths = paths;
    }
    return 0;
}

void history_save(struct run_index *index)
{
    if (!inside_sandbox())
        index_save(index);
}

#include "supervisor/risk/expendable.h"

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/coverage.h"
#include "policy/risk/args.h"
#include "store/helpers/git_ignore_helper.h"

/* The journals are read once so many files are waiting, lest all of a large folder of the user's be listed in vain. */
#define FIRST_SAMPLE 64
#define MAX_TRACED 250000
#define MAX_ROOTS 16

/* Names of build output that data may have too. */
#define AMBIGUOUS_NAMES "target build dist out bin obj coverage *.obj *.pdb"

struct survey {
    const struct risk_context *context;
    const struct strv *paths;
    struct expendable_terms terms;
    struct git_ignore_helper *git_ignore;
    struct file_histories waiting; /* those of which only the journals can tell */
    bool is_sampled;
    bool has_temporary, has_made, has_output;
};

static int find_common_folder(const struct strv *paths, struct strv *roots)
{
    auto_free char *folder = strdup(paths->items[0]);

    for (size_t i = 1; folder && i < paths->count; i++)
        while (!path_within(paths->items[i], folder))
            path_cut_name(folder);
    return strv_adopt(roots, take_pointer(&folder));
}

/*
 * A copy of the project has no journal. But only runs write there, so they have made all that the host lacks, and the
 * rest is as expendable as the host's version.
 */
static void start_from_host(const struct setup *setup, struct file_histories *histories)
{
    for (size_t i = 0; i < histories->count; i++) {
        struct file_history *history = &histories->items[i];
        auto_free char *on_host = format_text("%s%s", setup->world.pinned_root, history->path);
        struct file_version *present = history->versions;
        struct stat st;

        if (!history->count || !on_host)
            continue;
        if (lstat(on_host, &st) < 0)
            present->is_by_run = errno == ENOENT || errno == ENOTDIR;
        else
            *present =
                (struct file_version){ .mode = st.st_mode, .size = (uint64_t)st.st_size, .modified = st.st_mtim };
    }
}

int trace_for_risk(const struct risk_context *context, struct file_histories *histories, struct history_query query,
                   const struct strv *paths)
{
    auto_strv common = { 0 };

    if (!histories->count)
        return 0;
    if (context->setup->world.pinned_root && settings_copy_project(&context->setup->settings))
        start_from_host(context->setup, histories);
    if (paths->count > MAX_ROOTS && find_common_folder(paths, &common) < 0)
        return -ENOMEM;
    query.setup = context->setup;
    query.task = context->task;
    query.run = context->run_id;
    query.roots = common.count ? &common : paths;
    return file_histories_trace(histories, &query);
}

static bool runs_made_the_waiting(struct survey *survey)
{
    auto_file_histories histories = survey->waiting;

    survey->waiting = (struct file_histories){ 0 };
    if (trace_for_risk(survey->context, &histories, (struct history_query){ .scope = survey->terms.scope },
                       survey->paths) < 0)
        return false;
    for (size_t i = 0; i < histories.count; i++)
        if (!file_history_is_all_by_runs(&histories.items[i]))
            return false;
    return true;
}

static bool leave_to_journals(struct survey *survey, const char *path, const struct stat *st)
{
    if (survey->terms.is_this_run_only || survey->waiting.count == MAX_TRACED)
        return false;
    if (file_histories_add(&survey->waiting, path, st) < 0)
        return false;
    survey->has_made = true;
    if (survey->is_sampled || survey->waiting.count < FIRST_SAMPLE)
        return true;
    survey->is_sampled = true;
    return runs_made_the_waiting(survey);
}

/* As `data/target`, where git ignores all of `data`. */
static bool is_part_of_ignored_data(const struct survey *survey, const char *project, const char *path)
{
    const struct world *world = &survey->context->setup->world;
    auto_free char *outermost = strdup(path), *above = path_parent(path), *tag = NULL;

    if (!outermost || !above)
        return true;
    for (; looks_like_output_folder(world, project, above); path_cut_name(above))
        path_cut_name(outermost);
    if (text_equal(above, project) || !word_listed(path_name(outermost), AMBIGUOUS_NAMES))
        return false;
    tag = path_join(outermost, "CACHEDIR.TAG");
    if (tag && world->kind(tag) == FILE_PLAIN)
        return false;
    return nearest_git_ignores(survey->git_ignore, above);
}

static bool looks_like_output(const struct survey *survey, const char *path, const struct stat *st)
{
    const struct setup *setup = survey->context->setup;
    const char *project = policy_project_of(&setup->policy, path);

    if (!project || survey->terms.is_this_run_only || strstr(path, "/.git/"))
        return false;
    if (S_ISDIR(st->st_mode) && !looks_like_output_folder(&setup->world, project, path))
        return false;
    if (!S_ISDIR(st->st_mode) && !looks_like_build_output(&setup->world, project, path))
        return false;
    return !is_part_of_ignored_data(survey, project, path);
}

/* An editor or a shell's prompt writes these in any repository that it sees. */
static bool is_git_bookkeeping(const char *path)
{
    return ends_with(path, "/.git/index") || ends_with(path, "/.git/FETCH_HEAD");
}

bool is_left_to_scripts(const struct setup *setup, struct git_ignore_helper *git_ignore, const char *path)
{
    const char *project = policy_project_of(&setup->policy, path);

    return project && !looks_like_private_data(project, path) && git_ignores(git_ignore, path);
}

static bool may_hold_only_ignored(const struct setup *setup, const char *folder)
{
    const char *project = policy_project_of(&setup->policy, folder);

    return project && !looks_like_private_data(project, folder);
}

static bool visit(struct survey *survey, const char *path, bool is_in_made_folder);

static bool visit_all_in(struct survey *survey, const char *folder, bool is_made)
{
    auto_strv names = { 0 };

    if (list_folder_at(AT_FDCWD, folder, &names) < 0)
        return false;
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *inner = path_join(folder, names.items[i]);

        if (!inner || !visit(survey, inner, is_made))
            return false;
    }
    return true;
}

/* A new folder may hold old files that were moved into it, and an old one nothing but ignored files. */
static bool visit(struct survey *survey, const char *path, bool is_in_made_folder)
{
    const struct risk_context *context = survey->context;
    bool is_output, needs_no_maker;
    struct stat st;

    if (lstat(path, &st) < 0)
        return errno == ENOENT || errno == ENOTDIR;
    if (context->was_made_by_run && context->was_made_by_run(context->run, path, &st)) {
        survey->has_made = true;
        return !S_ISDIR(st.st_mode) || visit_all_in(survey, path, true);
    }
    if (is_in_made_folder && is_git_bookkeeping(path))
        return true;
    is_output = looks_like_output(survey, path, &st);
    if ((context->is_scripted && is_left_to_scripts(context->setup, survey->git_ignore, path)) ||
        (is_output && nearest_git_ignores(survey->git_ignore, path))) {
        survey->has_output = true;
        return true;
    }
    if (!S_ISDIR(st.st_mode))
        return leave_to_journals(survey, path, &st);
    needs_no_maker = survey->terms.takes_any_folder || is_output ||
                     (context->is_scripted && may_hold_only_ignored(context->setup, path));
    if (needs_no_maker && !text_equal(path_name(path), ".git"))
        return visit_all_in(survey, path, false);
    return leave_to_journals(survey, path, &st) && visit_all_in(survey, path, true);
}

static void describe(const struct survey *survey, struct buf *why)
{
    const char *grounds[3];
    size_t count = 0;

    if (survey->has_made)
        grounds[count++] = survey->terms.scope == HISTORY_OF_TASK ? "what this task made"
                                                                  : "what runs made and nobody has changed since";
    if (survey->has_output)
        grounds[count++] = "build output that git ignores";
    if (survey->has_temporary)
        grounds[count++] = "temporary files";
    if (!count)
        buf_add_text(why, "there are no such files");
    for (size_t i = 0; i < count; i++)
        buf_printf(why, "%s%s", i ? ", and " : "it touches only ", grounds[i]);
}

static bool visit_paths(struct survey *survey)
{
    const struct setup *setup = survey->context->setup;

    for (size_t i = 0; i < survey->paths->count; i++) {
        const char *path = survey->paths->items[i];

        if (is_temporary(&setup->policy, &setup->world, path))
            survey->has_temporary = true;
        else if (!visit(survey, path, false))
            return false;
    }
    return runs_made_the_waiting(survey);
}

bool paths_are_expendable(const struct risk_context *context, const struct strv *paths, struct expendable_terms terms,
                          struct buf *why)
{
    struct survey survey = { .context = context, .paths = paths, .terms = terms, .git_ignore = context->git_ignore };
    struct git_ignore_helper own;
    bool is_expendable;

    git_ignore_helper_init(&own, &context->setup->policy);
    own.off = context->setup->helpers_off;
    if (!survey.git_ignore)
        survey.git_ignore = &own;
    is_expendable = visit_paths(&survey);
    git_ignore_helper_free(&own);
    file_histories_free(&survey.waiting);
    if (is_expendable)
        describe(&survey, why);
    return is_expendable;
}

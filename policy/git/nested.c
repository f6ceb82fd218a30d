#include "policy/git/nested.h"

#include <pthread.h>

#include "base/number_map.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"

struct nested_repository {
    struct policy rules;
    char *top;
    struct nested_repository *older; /* in the list of all */
};

struct nested_repositories {
    pthread_mutex_t lock;
    const struct world *world;
    struct repository_origin origin;
    bool ignore_case;
    struct git_settings user;
    bool has_read_user;
    struct nested_repository *latest;
    struct number_map by_top;
    struct policy closed; /* for one whose rules cannot be had */

    /* The folder of the latest path, and the repositories that hold it, outermost first. Neighbours cost no look. */
    struct buf folder;
    struct nested_repository **open;
    size_t open_count;
};

static void nested_free(void *context)
{
    struct nested_repositories *nested = context;

    for (struct nested_repository *repository; (repository = nested->latest); free(repository)) {
        nested->latest = repository->older;
        policy_free(&repository->rules);
        free(repository->top);
    }
    policy_free(&nested->closed);
    git_settings_free(&nested->user);
    number_map_free(&nested->by_top);
    buf_free(&nested->folder);
    free(nested->open);
    free(nested);
}

static int make_rules(struct nested_repositories *nested, struct nested_repository *repository)
{
    const struct git_site site = { .policy = &repository->rules,
                                   .world = nested->world,
                                   .user = &nested->user,
                                   .top = repository->top,
                                   .is_removable = true };
    int r = policy_init(&repository->rules);

    if (r == 0 && !nested->has_read_user)
        r = read_user_git_settings(nested->world, NULL, &nested->user);
    if (r < 0)
        return r;
    nested->has_read_user = true;
    repository->rules.ignore_case = nested->ignore_case;
    r = add_nested_git_rules(&site);
    policy_shrink(&repository->rules);
    return r;
}

/* NULL on failure. */
static struct nested_repository *repository_at(struct nested_repositories *nested, const char *top)
{
    uint64_t *slot = number_map_add(&nested->by_top, hash_bytes(0, top, strlen(top)));
    struct nested_repository *repository;

    if (!slot)
        return NULL;
    for (repository = nested->latest; *slot && repository; repository = repository->older)
        if (repository->top && text_equal(repository->top, top))
            return repository;
    repository = calloc(1, sizeof(*repository));
    if (!repository)
        return NULL;
    repository->older = nested->latest;
    nested->latest = repository;
    repository->top = strdup(top);
    if (!repository->top || make_rules(nested, repository) < 0) {
        free(take_pointer(&repository->top));
        return NULL;
    }
    *slot = true;
    return repository;
}

/* Looks at the folder that has just been stepped into. */
static int enter(struct nested_repositories *nested)
{
    auto_free char *dot_git = path_join(buf_text(&nested->folder), ".git");
    struct nested_repository *repository;

    if (!dot_git || nested->folder.failed)
        return -ENOMEM;
    if (nested->world->kind(dot_git) == FILE_ABSENT ||
        nested->origin.is_made_by_runs(nested->origin.context, nested->world, dot_git))
        return 0;
    repository = repository_at(nested, buf_text(&nested->folder));
    if (!repository || array_grow(&nested->open, nested->open_count, sizeof(void *)) < 0)
        return -ENOMEM;
    nested->open[nested->open_count++] = repository;
    return 0;
}

static void leave(struct nested_repositories *nested)
{
    const char *folder = buf_text(&nested->folder), *slash = strrchr(folder, '/');

    if (nested->open_count && text_equal(nested->open[nested->open_count - 1]->top, folder))
        nested->open_count--;
    buf_cut(&nested->folder, slash ? (size_t)(slash - folder) : 0);
}

static void start_at(struct nested_repositories *nested, const char *project)
{
    nested->open_count = 0;
    buf_free(&nested->folder);
    if (!text_equal(project, "/"))
        buf_add_text(&nested->folder, project);
}

static bool is_above(const struct buf *folder, const char *path)
{
    return strncmp(buf_text(folder), path, folder->length) == 0 && path[folder->length] == '/';
}

/* Whether the next name after this folder is .git. */
static bool leads_into_git(const struct nested_repositories *nested, const char *path)
{
    const char *name = path + nested->folder.length + 1;

    if (nested->ignore_case)
        return strncasecmp(name, ".git", 4) == 0 && strchr("/", name[4]);
    return after_prefix(name, ".git") && strchr("/", name[4]);
}

/* Steps to the folder that holds `path`, or to the top of the work tree in whose `.git` it lies. */
static int walk_to(struct nested_repositories *nested, const char *project, const char *path)
{
    size_t project_length = text_equal(project, "/") ? 0 : strlen(project);
    int r = 0;

    if (!path_within(buf_text(&nested->folder), project))
        start_at(nested, project);
    while (nested->folder.length > project_length && !is_above(&nested->folder, path))
        leave(nested);
    /* A `.git` may have come or gone, so that folder gets a fresh look. */
    if (nested->folder.length > project_length && leads_into_git(nested, path))
        leave(nested);
    while (r == 0 && is_above(&nested->folder, path) && !leads_into_git(nested, path)) {
        const char *name = path + nested->folder.length, *end = strchr(name + 1, '/');

        if (!end)
            break;
        buf_add(&nested->folder, name, (size_t)(end - name));
        r = enter(nested);
    }
    return r;
}

static const struct policy *nested_find(void *context, const char *project, const char *path)
{
    struct nested_repositories *nested = context;
    const struct policy *rules = NULL;
    int r;

    pthread_mutex_lock(&nested->lock);
    r = walk_to(nested, project, path);
    if (r < 0)
        rules = &nested->closed;
    else if (nested->open_count)
        rules = &nested->open[nested->open_count - 1]->rules;
    /* This very call may make or remove the `.git`. */
    if (r < 0 || ends_with(path, "/.git"))
        start_at(nested, project);
    pthread_mutex_unlock(&nested->lock);
    return rules;
}

int protect_nested_repositories(struct policy *policy, const struct world *world, struct repository_origin origin)
{
    static const struct rule failure = { EFFECT_READ_ONLY, ORIGIN_ALWAYS, SUBJECT_OTHER,
                                         "stile could not tell what git runs in this repository" };
    struct nested_repositories *nested = malloc(sizeof(*nested));
    int r;

    if (!nested)
        return -ENOMEM;
    *nested = (struct nested_repositories){
        .lock = PTHREAD_MUTEX_INITIALIZER, .world = world, .origin = origin, .ignore_case = policy->ignore_case
    };
    r = policy_init_small(&nested->closed, 1);
    if (r == 0)
        r = policy_add(&nested->closed, &failure, "/");
    if (r < 0) {
        nested_free(nested);
        return r;
    }
    policy->nested = (struct nested_rules){ .find = nested_find, .free = nested_free, .context = nested };
    return 0;
}

void set_repository_origin(struct policy *policy, struct repository_origin origin)
{
    struct nested_repositories *nested = policy->nested.context;

    if (nested)
        nested->origin = origin;
}

#include "supervisor/isolate/lend.h"

#include <sys/stat.h>

#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/expand.h"
#include "policy/paths/pattern.h"
#include "store/sessions/loans.h"
#include "supervisor/isolate/lend_leftovers.h"

/* The container has its own of each, which one of the host's would cover. */
static const char *const own_folders[] = { "/tmp", "/var/tmp", "/etc" };
static const char *const kernel_folders[] = { "/dev", "/proc", "/sys" };

static const char *objection_to(const struct setup *setup, const char *state, const char *real)
{
    if (path_within(setup->world.home, real))
        return "the container has a home of its own; lend a folder in yours";
    if (path_within(state, real) || path_within(real, state))
        return "it overlaps stile's state, which a container hides";
    for (size_t i = 0; i < COUNT(own_folders); i++)
        if (path_within(own_folders[i], real))
            return "it would cover the container's own files; lend something in it";
    for (size_t i = 0; i < COUNT(kernel_folders); i++)
        if (path_within(real, kernel_folders[i]))
            return "it belongs to the kernel";
    return NULL;
}

/* A relative path starts where those of --write do. */
static int spell_path(const struct setup *setup, const struct entry *entry, char **ret, struct error *error)
{
    const char *project = text_or(entry->project, setup->policy.projects.items[0]), *start = project;
    auto_buf pattern = { 0 }, plain = { 0 };
    int r = expand_path(&setup->world, project, entry->text, &pattern, error);

    if (r < 0)
        return r;
    if (pattern_wildcard(buf_text(&pattern)) || *entry->text == '!')
        return fail(error, -EINVAL, "it takes no wildcard and no exception; --hide leaves something out");
    if (entry->layer == LAYER_OPTION)
        start = text_or(setup->world.cwd, "/");
    pattern_unquote(&plain, pattern.data, pattern.length);
    while (plain.length > 1 && ends_with(buf_text(&plain), "/"))
        buf_cut(&plain, plain.length - 1);
    *ret = path_join(start, buf_text(&plain));
    if (!*ret)
        return fail(error, -ENOMEM, "%s", strerror(ENOMEM));
    return 0;
}

/* Whoever can change a link chooses what the next run is lent. */
static int check_links(const struct mount_tree *tree, const struct strv *links, const char *real, struct error *error)
{
    for (size_t i = 0; i < links->count; i++)
        if (mount_tree_is_project(tree, links->items[i]))
            return fail(error, -EINVAL, "a command can change the project's link %.120s; if you mean %.120s, lend that",
                        links->items[i], real);
    return 0;
}

static int add_entry(struct mount_tree *tree, const struct entry *entry, struct error *error)
{
    auto_free char *path = NULL, *real = NULL;
    auto_strv links = { 0 };
    const char *objection;
    int r = spell_path(tree->setup, entry, &path, error);

    if (r < 0)
        return r;
    r = resolve_links(&tree->setup->world, "/", path, &links, &real);
    if (r == 0)
        r = or_errno(access(real, F_OK));
    if (r < 0)
        return fail(error, r, "%s", strerror(-r));
    if (!mount_tree_is_project(tree, real)) {
        objection = objection_to(tree->setup, tree->state, real);
        if (objection)
            return fail(error, -EINVAL, "%s", objection);
        r = check_links(tree, &links, real, error);
        if (r < 0)
            return r;
    }
    if (strv_add(&tree->lent, real) < 0 || strv_add_all(&tree->lent_links, links.items) < 0)
        return fail(error, -ENOMEM, "%s", strerror(ENOMEM));
    return 0;
}

int lend_find(struct mount_tree *tree)
{
    const struct entries *lent = &tree->setup->settings.lent;

    for (const struct entry *entry = lent->items; entry < lent->items + lent->count; entry++) {
        struct error cause = { "" };
        int r = add_entry(tree, entry, &cause);

        /* One file of settings may serve machines with different tools. */
        if (r == -ENOENT && entry->layer != LAYER_OPTION)
            continue;
        if (r < 0)
            return fail(tree->error, r, "%.200s: cannot lend %.300s: %.300s", entry->source, entry->text, cause.text);
    }
    return 0;
}

void lend_list_program_folders(const struct mount_tree *tree, struct buf *folders)
{
    auto_free char *listed = strdup(text_or(getenv("PATH"), ""));
    auto_strv found = { 0 };

    for (char *rest = listed, *folder; tree->lent.count && (folder = strsep(&rest, ":"));) {
        auto_free char *real = *folder == '/' ? realpath(folder, NULL) : NULL;

        if (real && path_within_any(real, &tree->lent) && !strv_contains(&found, real))
            strv_add(&found, real);
    }
    for (size_t i = 0; i < tree->lent.count; i++) {
        const char *lent = tree->lent.items[i];
        auto_free char *bin = text_equal(path_name(lent), "bin") ? strdup(lent) : path_join(lent, "bin");

        if (bin && !path_holds_any(lent, &found) && tree->setup->world.kind(bin) == FILE_FOLDER)
            strv_add(&found, bin);
    }
    for (size_t i = 0; i < found.count; i++)
        if (!strchr(found.items[i], ':'))
            buf_printf(folders, "%s:", found.items[i]);
}

/* Only a folder can be mounted on a folder, and none on anything else. */
static bool is_in_the_way(const struct mount_tree *tree, const char *path, int r)
{
    auto_close int pin = -1;
    struct stat ours, lent;

    if (r != -EINVAL)
        return r == -ELOOP || r == -ENOTDIR;
    pin = pin_below(tree->root, path);
    return pin >= 0 && fstat(pin, &ours) == 0 && lstat(path, &lent) == 0 &&
           S_ISDIR(ours.st_mode) != S_ISDIR(lent.st_mode);
}

static int refuse_taken_path(const struct mount_tree *tree, const char *path, int r)
{
    if (is_lent_to_another(tree, path))
        return fail(tree->error, r,
                    "cannot lend %.300s: a live run was lent something of another type there; end that run, as stile "
                    "ps lists it, or take another session",
                    path);
    return fail(tree->error, r,
                "cannot lend %.300s: the container has a link, a file or a folder of its own in the way; remove that, "
                "or take another session",
                path);
}

/* Scripts may go through it as the user did. A second mount would get round the rules, which know only real paths. */
static int copy_link(struct mount_tree *tree, const char *path)
{
    auto_free char *target = realpath(path, NULL);
    int r;

    if (!target || mount_tree_is_project(tree, path))
        return 0;
    /* Elsewhere, what is in its place is the toolchain's. */
    if (!outlasts_the_run(tree, path)) {
        mount_tree_make_link(tree, path, target);
        *tree->error->text = '\0';
        return 0;
    }
    r = mount_tree_show_link(tree, path, target);
    if (is_in_the_way(tree, path, r))
        return refuse_taken_path(tree, path, r);
    if (r < 0)
        return fail_with_cause(tree->error, r, "cannot lend the link %.300s", path);
    return 0;
}

static int show(struct mount_tree *tree, const char *path)
{
    int r = mount_tree_show(tree, path, path);

    if (is_in_the_way(tree, path, r))
        return refuse_taken_path(tree, path, r);
    /* Without the note, an empty mount point may get in a later loan's way. */
    if (r == 0 && tree->keeper && outlasts_the_run(tree, path))
        session_loan_note(tree->store, path, "");
    if (r < 0 || path_holds_any(path, &tree->setup->policy.projects) || path_holds_any(path, &tree->git_folders))
        return r;
    /* The mount is what keeps it; the rule has stile name a refusal. */
    return mount_tree_add_rule(tree, EFFECT_READ_ONLY, SUBJECT_OTHER, "it is only lent", path);
}

int lend_add(struct mount_tree *tree)
{
    int r = lend_claim_paths(tree);

    for (size_t i = 0; r == 0 && i < tree->lent.count; i++)
        if (!mount_tree_is_project(tree, tree->lent.items[i]))
            r = show(tree, tree->lent.items[i]);
    for (size_t i = 0; r == 0 && i < tree->lent_links.count; i++)
        r = copy_link(tree, tree->lent_links.items[i]);
    return r;
}

#include "tests/unit/unit.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/settings/build.h"
#include "policy/settings/file.h"
#include "tests/unit/fake_world.h"

/* The world's callbacks take no context, so the current one has to be a global. */
static struct {
    const char *const *facts;
    char warnings[2048];
} current;

/* The rest of the fact that starts with `subject` and `verb`, or NULL. */
static const char *find_fact(const char *subject, const char *verb)
{
    for (const char *const *fact = current.facts; fact && *fact; fact++) {
        const char *rest = after_prefix(*fact, subject);

        if (rest && after_prefix(rest, verb))
            return rest + strlen(verb);
    }
    return NULL;
}

static enum file_kind kind_of_name(const char *path)
{
    if (text_equal(path, "/tmp"))
        return FILE_SHARED_FOLDER;
    if (path_within(PROJECT, path) || find_fact(path, "/"))
        return FILE_FOLDER;
    return find_fact(path, " = ") ? FILE_PLAIN : FILE_ABSENT;
}

static const char *fake_variable(const char *name)
{
    return find_fact(name, "=");
}

static int fake_read_link(const char *path, char *target, size_t size)
{
    const char *found = find_fact(path, " -> ");

    if (!found)
        return kind_of_name(path) == FILE_ABSENT ? -ENOENT : -EINVAL;
    return copy_text(target, size, found) ? 0 : -ENAMETOOLONG;
}

static char *follow(const char *path)
{
    char *resolved = NULL;

    assert_int_equal(resolve_links(&(struct world){ .read_link = fake_read_link }, PROJECT, path, NULL, &resolved), 0);
    return resolved;
}

static enum file_kind fake_kind(const char *path)
{
    auto_free char *resolved = follow(path);

    return kind_of_name(resolved);
}

static int fake_read_file(const char *path, size_t limit, struct buf *out)
{
    auto_free char *resolved = follow(path);
    const char *contents = find_fact(resolved, " = ");

    if (!contents)
        return kind_of_name(resolved) == FILE_ABSENT ? -ENOENT : -EISDIR;
    buf_add_text(out, contents);
    return strlen(contents) > limit ? -EFBIG : 0;
}

static int fake_list(const char *path, struct strv *names)
{
    auto_free char *resolved = follow(path);

    for (const char *const *fact = current.facts; fact && *fact; fact++) {
        const char *rest = path_below(*fact, resolved);
        auto_free char *name = rest && *rest ? strndup(rest, strcspn(rest, "/ ")) : NULL;

        if (name && !strv_contains(names, name))
            assert_int_equal(strv_add(names, name), 0);
    }
    return kind_of_name(resolved) >= FILE_FOLDER ? 0 : -ENOENT;
}

static bool fake_ignores_case(const char *path)
{
    return find_fact(path, " ignores case");
}

static int fake_home_of(const char *user, char *home, size_t size)
{
    const char *found = find_fact(user, " lives in ");

    if (!found)
        return -ENOENT;
    return copy_text(home, size, found) ? 0 : -ENAMETOOLONG;
}

static void PRINTF_LIKE(1, 2) fake_warn(const char *format, ...)
{
    auto_buf all = { 0 };
    va_list args;

    buf_add_text(&all, current.warnings);
    va_start(args, format);
    buf_vprintf(&all, format, args);
    va_end(args);
    buf_add_char(&all, '\n');
    assert_true(copy_text(current.warnings, sizeof(current.warnings), buf_text(&all)));
}

struct world fake_world(const char *const *facts)
{
    current.facts = facts;
    current.warnings[0] = '\0';
    return (struct world){
        .home = HOME,
        .cwd = PROJECT,
        .variable = fake_variable,
        .read_link = fake_read_link,
        .kind = fake_kind,
        .read_file = fake_read_file,
        .list = fake_list,
        .list_links = fake_list,
        .ignores_case = fake_ignores_case,
        .home_of = fake_home_of,
        .warn = fake_warn,
    };
}

const char *fake_warnings(void)
{
    return current.warnings;
}

void check_list(const struct strv *list, const char *expected)
{
    auto_buf joined = { 0 };

    for (size_t i = 0; i < list->count; i++)
        buf_printf(&joined, "%s|", list->items[i]);
    assert_string_equal(buf_text(&joined), expected);
}

void sandbox_init(struct sandbox *sandbox, const char *const *facts, const char *json)
{
    struct settings_file file = { "config.json", json, strlen(json) };
    struct world world = fake_world(facts);
    auto_strv own_files = { 0 };
    struct error error = { "" };

    settings_init(&sandbox->settings);
    assert_int_equal(policy_init(&sandbox->policy), 0);
    assert_int_equal(strv_add(&sandbox->policy.projects, PROJECT), 0);
    assert_int_equal(strv_add(&own_files, "/opt/stile"), 0);
    check(settings_apply(&sandbox->settings, &world, &file, &error) == 0, "%s", error.text);
    check(policy_build(&sandbox->policy, &world, &sandbox->settings, &own_files, &error) == 0, "%s", error.text);
}

void sandbox_free(struct sandbox *sandbox)
{
    policy_free(&sandbox->policy);
    settings_free(&sandbox->settings);
}

void check_allowed(const struct policy *policy, enum need need, const char *const *paths)
{
    for (; *paths; paths++)
        check(policy_allows(policy, *paths, need), "%s, need %d", *paths, need);
}

void check_denied(const struct policy *policy, enum need need, const char *const *paths)
{
    for (; *paths; paths++)
        check(!policy_allows(policy, *paths, need), "%s, need %d", *paths, need);
}

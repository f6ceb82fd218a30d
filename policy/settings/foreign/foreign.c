#include "policy/settings/foreign/foreign.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/settings/foreign/keys.h"
#include "policy/settings/foreign/network.h"
#include "policy/settings/foreign/paths.h"

static const struct format *const formats[] = { &srt_format, &fence_format, &cursor_format, &claude_format };

/* Many files fit both srt and fence. Of those, only fence takes comments. */
static bool is_hinted_at(const struct format *format, const struct settings_file *file, json_t *root, bool is_strict)
{
    if (strstr(path_name(file->name), format->file_hint) || strstr(json_text(root, "$schema"), format->file_hint))
        return true;
    return format == &fence_format && !is_strict;
}

/* The one that knows the most keys, or NULL. */
static const struct format *find_format(const struct settings_file *file, json_t *root, bool is_strict)
{
    const struct format *best = NULL;
    size_t most = 0;

    for (size_t i = 0; i < COUNT(formats); i++) {
        size_t count = count_known_keys(formats[i], root);

        if (count > most || (best && count == most && is_hinted_at(formats[i], file, root, is_strict))) {
            best = formats[i];
            most = count;
        }
    }
    return best;
}

static void translation_free(struct translation *translation)
{
    strv_free(&translation->readable);
    entries_clear(&translation->network.allowed);
}

static int translate(struct translation *translation, const struct settings_file *file)
{
    const struct format *format = translation->format;
    int r = 0;

    if (format->begin)
        r = format->begin(translation);
    if (r < 0)
        return r;
    r = read_foreign_file(translation, file);
    if (r == 0 && format->finish)
        r = format->finish(translation);
    if (r < 0)
        return r;
    r = finish_paths(translation);
    if (r < 0)
        return r;
    return apply_network(translation);
}

int settings_apply_any_format(struct settings *settings, const struct world *world, const struct settings_file *file,
                              struct error *error)
{
    CLEANUP(translation_free)
    struct translation translation = { .settings = settings, .world = world, .error = error, .file = file->name };
    auto_json *root = NULL;
    auto_buf plain = { 0 };
    int r = parse_loosely(file, &plain, &root, error);

    if (r < 0)
        return r;
    translation.format = find_format(file, root, text_equal(buf_text(&plain), file->text));
    if (!translation.format)
        return settings_apply(settings, world, file, error);
    if (file->projects && !file->projects->count)
        translation.start = world->cwd;
    else if (file->projects && world->cwd)
        translation.is_in_subfolder = file->projects->count > 1 || !strv_contains(file->projects, world->cwd);
    translation.first_grant = settings->read_write.count;
    translation.denied_group = settings_new_group(settings);
    translation.named_group = settings_new_group(settings);
    translation.shown_group = settings_new_group(settings);
    translation.firm_group = settings_new_group(settings);
    return translate(&translation, file);
}

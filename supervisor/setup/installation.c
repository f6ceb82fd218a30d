#include "supervisor/setup/installation.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "supervisor/platform.h"

#define LAUNCHER "/bin/stile"
#define NPX_CACHE "/_npx/"

/* In the npm package, as scripts/lib/archives.sh lays it out. */
static const char *const native_programs[] = { "/native/linux-x64/bin/stile", "/native/linux-arm64/bin/stile" };

/* The ways to the package, from each folder of that name which holds it. pnpm has two such folders. */
static const struct {
    const char *folder, *link;
} npm_links[] = {
    { "/node_modules", ".bin/stile" },
    { "/node_modules", "stile-sandbox" },
    { "/lib/node_modules", "../../bin/stile" },
};

static bool is_present(const char *folder, const char *name)
{
    auto_free char *path = path_join(folder, name);
    struct stat st;

    return !path || lstat(path, &st) == 0;
}

/* If `program` is the launcher or a native program of the npm package, the length of the package's path. Else 0. */
static size_t find_npm_package(const char *program)
{
    char package[PATH_MAX];

    if (!ends_with(program, LAUNCHER) || !copy_text(package, sizeof(package), program))
        return 0;
    for (size_t i = 0; i < COUNT(native_programs); i++) {
        if (!ends_with(program, native_programs[i]))
            continue;
        package[strlen(program) - strlen(native_programs[i])] = '\0';
        return is_present(package, LAUNCHER + 1) ? strlen(package) : 0;
    }
    package[strlen(program) - strlen(LAUNCHER)] = '\0';
    return is_present(package, native_programs[0] + 1) ? strlen(package) : 0;
}

static int add_npm_links(const char *folder, struct strv *files)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < COUNT(npm_links); i++)
        if (ends_with(folder, npm_links[i].folder) && is_present(folder, npm_links[i].link))
            r = strv_adopt(files, path_join(folder, npm_links[i].link));
    return r;
}

/* Whether it is NPX_CACHE/HASH. npx installs what the package.json there names, and puts its .bin on the PATH. */
static bool is_npx_folder(const char *folder)
{
    const char *cache = strstr(folder, NPX_CACHE);

    return cache && !strchr(cache + strlen(NPX_CACHE), '/');
}

static int add_npm_package(const char *program, size_t length, struct strv *files)
{
    auto_free char *folder = strndup(program, length);
    int r;

    if (!folder)
        return -ENOMEM;
    if (strv_contains(files, folder))
        return 0;
    r = strv_add(files, folder);
    for (; r == 0 && folder[1]; path_cut_name(folder)) {
        if (is_npx_folder(folder))
            return strv_add(files, folder);
        r = add_npm_links(folder, files);
    }
    return r;
}

static int add_program(const char *program, struct strv *files)
{
    size_t package_length = find_npm_package(program);
    int r;

    if (strv_contains(files, program))
        return 0;
    r = strv_add(files, program);
    for (const char *const *name = backend.helpers; r == 0 && *name; name++)
        r = helper_list_paths(program, *name, files);
    if (r < 0 || !package_length)
        return r;
    return add_npm_package(program, package_length, files);
}

/* WSL2 puts dozens of Windows' folders on the PATH, and each look into one is a round trip to Windows. */
static bool is_on_windows_drive(const char *folder)
{
    const char *drive = after_prefix(folder, "/mnt/");

    return drive && drive[0] && drive[1] == '/';
}

/* The command is a link or a script that leads to stile, or it is another copy, such as the one that hooks call. */
static int add_command(const char *folder, struct strv *files)
{
    auto_free char *command = path_join(folder, "stile"), *real = NULL;
    struct stat st;
    int r;

    if (!command)
        return -ENOMEM;
    if (stat(command, &st) < 0 || !S_ISREG(st.st_mode) || !(st.st_mode & S_IXUSR))
        return 0;
    real = realpath(command, NULL);
    if (!real)
        return last_error();
    r = add_program(real, files);
    if (r < 0 || strv_contains(files, command))
        return r;
    return strv_add(files, command);
}

static int add_commands_on_path(struct strv *files)
{
    auto_free char *folders = strdup(text_or(getenv("PATH"), ""));
    int r = 0;

    if (!folders)
        return -ENOMEM;
    for (char *rest = folders, *folder; r == 0 && (folder = strsep(&rest, ":"));)
        if (*folder == '/' && !is_on_windows_drive(folder))
            r = add_command(folder, files);
    return r;
}

int installation_list_files(const char *program, struct strv *files)
{
    int r = add_program(program, files);

    if (r < 0 || !helper_is_relocated(program))
        return r;
    return add_commands_on_path(files);
}

bool installation_is_in_npx_cache(const char *program)
{
    return strstr(program, NPX_CACHE) && find_npm_package(program);
}

#include "supervisor/setup/installation.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/host.h"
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
    auto_free char *path = format_text("%s/%s", folder, name);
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
        return is_present(package, LAUNCHER) ? strlen(package) : 0;
    }
    package[strlen(program) - strlen(LAUNCHER)] = '\0';
    return is_present(package, native_programs[0]) ? strlen(package) : 0;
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

enum lodging installation_lodging(const char *program)
{
    static const char *const caches[] = { NPX_CACHE, "/pnpm/dlx/", "/bunx-" };
    static const char *const global_folders[] = { "/lib/node_modules/", "/global/" };

    if (!find_npm_package(program))
        return LODGING_LASTING;
    for (size_t i = 0; i < COUNT(caches); i++)
        if (strstr(program, caches[i]))
            return LODGING_CACHE;
    for (size_t i = 0; i < COUNT(global_folders); i++)
        if (strstr(program, global_folders[i]))
            return LODGING_LASTING;
    return LODGING_PROJECT;
}

static bool is_ours_and_shared(const struct stat *st)
{
    return S_ISREG(st->st_mode) && st->st_nlink > 1 && (st->st_uid == geteuid() || geteuid() == 0);
}

static int unshare_file(int folder, const char *name)
{
    auto_buf contents = { 0 };
    struct stat st;
    int r;

    if (fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) < 0 || !is_ours_and_shared(&st))
        return 0;
    r = read_file_at(folder, name, (size_t)st.st_size, &contents);
    if (r == 0)
        r = replace_file_at(folder, name, contents.data, contents.length, st.st_mode & 0777);
    if (r < 0)
        return r;
    return or_errno(fchmodat(folder, name, st.st_mode & 0777, 0));
}

static int unshare_all_in(const char *package, const char *name)
{
    auto_free char *path = path_join(package, name);
    auto_close int folder = path ? open_folder(AT_FDCWD, path) : -ENOMEM;
    auto_strv names = { 0 };
    int r;

    if (folder == -ENOENT)
        return 0;
    if (folder < 0)
        return folder;
    r = list_folder_at(folder, ".", &names);
    for (size_t i = 0; r == 0 && i < names.count; i++)
        r = unshare_file(folder, names.items[i]);
    return r;
}

int installation_unshare(struct error *error)
{
    /* The programs come last, as they are the sign that there is work to do. */
    static const char *const code_folders[] = { ".",
                                                "bin",
                                                "client",
                                                "native/linux-x64/libexec",
                                                "native/linux-arm64/libexec",
                                                "native/linux-x64/bin",
                                                "native/linux-arm64/bin" };
    auto_free char *program = own_program();
    size_t length = program ? find_npm_package(program) : 0;
    struct stat st;
    int r = 0;

    if (!length || lstat(program, &st) < 0 || !is_ours_and_shared(&st))
        return 0;
    program[length] = '\0';
    for (size_t i = 0; r == 0 && i < COUNT(code_folders); i++)
        r = unshare_all_in(program, code_folders[i]);
    if (r < 0 && r != -EROFS)
        return fail(error, r,
                    "the files of %s have other names, through which a command could change them, and they cannot be "
                    "copied: %s; install stile with npm",
                    program, strerror(-r));
    return 0;
}

#include "supervisor/isolate/toolchain.h"

#include <glob.h>
#include <limits.h>
#include <sys/utsname.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_ACCOUNTS_SIZE (1 << 20)

static const char *const host_folders[] = { "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32" };

/* What programs need of the host's /etc, and what holds no secret. A final `*` stands for any ending. */
static const char *const host_settings[] = {
    "/etc/alternatives",        "/etc/fonts",           "/etc/gai.conf",        "/etc/java-*",
    "/etc/ld.so.cache",         "/etc/localtime",       "/etc/mime.types",      "/etc/protocols",
    "/etc/nsswitch.conf",       "/etc/os-release",      "/etc/services",        "/etc/terminfo",
    "/etc/ssl/certs",           "/etc/ssl/cert.pem",    "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",       "/etc/ca-certificates", "/etc/crypto-policies", "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/openssl.cnf", "/etc/debian_version",  "/etc/timezone",        "/etc/maven/m2.conf",
    "/etc/maven/logging",
};

/* The toolchain gives none of these, nor the home folder, the projects, what is lent or stile's state. */
static char *const not_toolchain[] = { "/dev",        "/proc",      "/run",       "/sys",
                                       "/tmp",        "/var/tmp",   "/etc/hosts", "/etc/resolv.conf",
                                       "/etc/passwd", "/etc/group", NULL };

/* Shows `path` of `image`. A folder on the way to something `reserved` is shown entry by entry, to leave room. */
static int show_toolchain(struct mount_tree *tree, const char *image, const char *path, const struct strv *reserved)
{
    auto_free char *source = format_text("%s%s", image, path);
    auto_strv names = { 0 };
    char target[PATH_MAX];
    bool on_the_way = false;
    int r = 0;

    if (!source)
        return -ENOMEM;
    if (strv_contains(reserved, path))
        return 0;
    for (size_t i = 0; i < reserved->count; i++)
        on_the_way |= path_within(reserved->items[i], path);
    if (read_link_at(AT_FDCWD, source, target, sizeof(target)) == 0) {
        if (on_the_way)
            return 0;
        return mount_tree_make_link(tree, path, target);
    }
    if (!on_the_way)
        return mount_tree_show(tree, source, path);
    list_folder_at(AT_FDCWD, source, &names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *inner = path_join(path, names.items[i]);

        if (!inner)
            return -ENOMEM;
        r = show_toolchain(tree, image, inner, reserved);
    }
    return r;
}

/* The user's own line comes first, and so outranks an image's line with the same number. */
static int make_accounts(struct mount_tree *tree, const char *path, const char *own)
{
    const char *image = tree->setup->settings.image;
    auto_close int pin = -1;
    auto_buf text = { 0 };

    if (image)
        pin = pin_in_image(image, path);
    buf_add_text(&text, own);
    if (pin >= 0)
        read_file_at(AT_FDCWD, PIN_PATH(pin), MAX_ACCOUNTS_SIZE, &text);
    return mount_tree_make_file(tree, path, text.failed ? NULL : buf_text(&text));
}

/* Programs look up their own user and their own host, and some give up if they cannot. */
static int make_names(struct mount_tree *tree)
{
    const char *home = tree->setup->world.home, *user = getenv("USER");
    auto_free char *users =
        format_text("%s:x:%u:%u::%s:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", user, getuid(), getgid(), home);
    auto_free char *groups = format_text("%s:x:%u:\nnogroup:x:65534:\n", user, getgid());
    struct utsname system;
    auto_free char *hosts = NULL;
    int r;

    if (uname(&system) >= 0)
        hosts = format_text("127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n", system.nodename);
    if (!users || !groups)
        return -ENOMEM;
    r = make_accounts(tree, "/etc/passwd", users);
    if (r < 0)
        return r;
    r = make_accounts(tree, "/etc/group", groups);
    if (r < 0)
        return r;
    return mount_tree_make_file(tree, "/etc/hosts", hosts);
}

static int show_host_settings(struct mount_tree *tree)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < COUNT(host_settings); i++) {
        CLEANUP(globfree) glob_t found = { 0 };

        glob(host_settings[i], 0, NULL, &found);
        for (size_t j = 0; r == 0 && j < found.gl_pathc; j++)
            r = mount_tree_show(tree, found.gl_pathv[j], found.gl_pathv[j]);
    }
    return r;
}

int toolchain_add(struct mount_tree *tree)
{
    const struct setup *setup = tree->setup;
    const char *image = setup->settings.image;
    auto_strv reserved = { 0 };
    int r = 0;

    if (strv_add_all(&reserved, not_toolchain) < 0 || strv_add(&reserved, setup->world.home) < 0 ||
        strv_add(&reserved, tree->state) < 0 || strv_add_all(&reserved, tree->git_folders.items) < 0 ||
        strv_add_all(&reserved, setup->policy.projects.items) < 0 || strv_add_all(&reserved, tree->lent.items) < 0)
        return -ENOMEM;
    for (size_t i = 0; r == 0 && !image && i < COUNT(host_folders); i++)
        r = show_toolchain(tree, "", host_folders[i], &reserved);
    if (r < 0)
        return r;
    if (image)
        r = show_toolchain(tree, image, "/", &reserved);
    else
        r = show_host_settings(tree);
    if (r < 0)
        return r;
    r = make_names(tree);
    if (r < 0)
        return r;
    return mount_tree_show(tree, "/etc/resolv.conf", "/etc/resolv.conf");
}

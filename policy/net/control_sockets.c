#include "policy/net/control_sockets.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"

#define LEADS_OUT ", which could run commands outside the sandbox"
#define ENGINE "it is the control socket of a container engine" LEADS_OUT
#define MANAGER "it is the control socket of a service manager" LEADS_OUT
#define WINDOWS "it is the socket by which WSL starts Windows programs" LEADS_OUT
#define BUS "it is the control socket of D-Bus" LEADS_OUT
#define TERMINALS "it is the control socket of a terminal multiplexer" LEADS_OUT

/* A pattern with no slash is for the last name. In the others, `*` matches slashes too. */
static const char *const control_sockets[][2] = {
    { "docker*.sock", ENGINE },         { "*/run/docker/*", ENGINE },        { "*/.docker/*.sock", ENGINE },
    { "podman*.sock", ENGINE },         { "*/podman/*.sock", ENGINE },       { "*/io.podman", ENGINE },
    { "*containerd*.sock*", ENGINE },   { "*/run/containerd/*", ENGINE },    { "@/containerd*", ENGINE },
    { "*/crio.sock", ENGINE },          { "*/buildkitd.sock", ENGINE },      { "*/lxd/unix.socket", ENGINE },
    { "*/incus/unix.socket*", ENGINE }, { "*/libvirt/*-sock", ENGINE },      { "*/snapd.socket", MANAGER },
    { "*/systemd/private", MANAGER },   { "*/io.systemd.Manager", MANAGER }, { "*/io.systemd.Machine", MANAGER },
    { "*/system_bus_socket", BUS },     { "/run/user/*/bus", BUS },          { "*/tmp/dbus-*", BUS },
    { "*/tmux-[0-9]*/*", TERMINALS },   { "*/screen/S-*/*", TERMINALS },     { "*screens/S-*/*", TERMINALS },
    { "*/.screen/*", TERMINALS },       { "*/zellij*/*", TERMINALS },        { "*/WSL/*_interop", WINDOWS },
};

/* The socket, or with `below` its folder, is the first path in the variable's value. */
static const struct {
    const char *variable, *below, *what;
} named_sockets[] = {
    { "DOCKER_HOST", "", ENGINE },
    { "CONTAINER_HOST", "", ENGINE },
    { "CONTAINERD_ADDRESS", "", ENGINE },
    { "DBUS_SESSION_BUS_ADDRESS", "", BUS },
    { "DBUS_SYSTEM_BUS_ADDRESS", "", BUS },
    { "XDG_RUNTIME_DIR", "/bus", BUS },
    { "TMUX", "", TERMINALS },
    { "SCREENDIR", "", TERMINALS },
};

static char *named_address(const struct world *world, size_t index)
{
    const char *value = world->variable(named_sockets[index].variable);
    const char *abstract = NULL, *path = NULL;
    auto_free char *spelled = NULL;
    char *resolved = NULL;

    if (value)
        abstract = strstr(value, "abstract=");
    if (value)
        path = strchr(value, '/');
    if (abstract)
        return format_text("@%.*s", (int)strcspn(strchr(abstract, '=') + 1, ",;"), strchr(abstract, '=') + 1);
    if (path)
        spelled = format_text("%.*s%s", (int)strcspn(path, ",;"), path, named_sockets[index].below);
    if (!spelled || resolve_links(world, "/", spelled, NULL, &resolved) != 0)
        return NULL;
    return resolved;
}

const char *control_socket_at(const struct world *world, const char *address)
{
    for (size_t i = 0; i < COUNT(control_sockets); i++) {
        const char *pattern = control_sockets[i][0], *name = address;

        if (!strchr(pattern, '/'))
            name = path_name(address);
        if (fnmatch(pattern, name, 0) == 0)
            return control_sockets[i][1];
    }
    for (size_t i = 0; i < COUNT(named_sockets); i++) {
        auto_free char *named = named_address(world, i);

        if (named && path_within(address, named))
            return named_sockets[i].what;
    }
    return NULL;
}

const char *control_socket_of(const char *process)
{
    if (word_in_list(process, "dockerd containerd podman crio buildkitd"))
        return ENGINE;
    if (word_in_list(process, "dbus-daemon dbus-broker"))
        return BUS;
    if (!after_prefix(process, "tmux") && !word_in_list(process, "screen SCREEN zellij"))
        return NULL;
    return TERMINALS;
}

bool resolver_socket_at(const char *address)
{
    return ends_with(address, "/nscd/socket") || ends_with(address, "/avahi-daemon/socket") ||
           strstr(address, "/systemd/resolve/io.systemd.Resolve");
}

bool resolver_socket_of(const char *process)
{
    return word_in_list(process, "nscd nsncd unscd systemd-resolve avahi-daemon");
}

bool names_control_sockets(const char *folder)
{
    static const char *const names[] = { "tmux-[0-9]*", "*screen", "*screens", "S-*",   "zellij*",
                                         "systemd",     "libvirt", "lxd",      "incus", "containerd",
                                         "docker",      ".docker", "podman",   "run",   "tmp" };

    for (size_t i = 0; i < COUNT(names); i++)
        if (fnmatch(names[i], path_name(folder), 0) == 0)
            return true;
    return false;
}

bool holds_named_socket(const struct world *world, const char *folder)
{
    for (size_t i = 0; i < COUNT(named_sockets); i++) {
        auto_free char *named = named_address(world, i);

        if (named && path_within(named, folder) && world->kind(named) != FILE_ABSENT)
            return true;
    }
    return false;
}

#!/bin/bash
# COMMAND...: as the first process of new namespaces, puts the machine out of a daemon's reach and runs the command.
# Whatever the daemons store lies in memory, and ends with the namespaces.
set -euo pipefail

(($$ == 1)) || {
    echo 'run ./dev docker or ./dev kubernetes instead' >&2
    exit 2
}

private=/run/private

# kubelet does not start unless it can set these, and they belong to the whole machine.
kubelet_sysctls=(vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_max{keys,bytes})

make_folders_private() {
    local folder

    mount -t tmpfs -o mode=755 private /run
    mount -t tmpfs -o mode=755 private /var/log
    for folder in /etc /var/lib; do
        mkdir -p "$private$folder"/{upper,work}
        mount -t overlay -o "lowerdir=$folder,upperdir=$private$folder/upper,workdir=$private$folder/work" \
            overlay "$folder"
    done
    # No daemon may load a kernel module, or an AppArmor profile.
    for folder in /lib/modules /sys/kernel/security; do
        [[ ! -d $folder ]] || mount -t tmpfs -o ro hidden "$folder"
    done
}

protect_sysctls() {
    local name

    mount -t proc proc /proc
    # Those of the network are this namespace's own, and stay writable.
    mount --bind /proc/sys/net /proc/sys/net
    mount --rbind /proc/sys /proc/sys
    mount -o remount,bind,ro /proc/sys
    for name in "${kubelet_sysctls[@]}"; do
        cat "/proc/sys/$name" >"$private/${name##*/}"
        mount --bind "$private/${name##*/}" "/proc/sys/$name"
    done
}

# With "bind", a remount affects this namespace's mount alone.
protect_cgroups() {
    local folder

    # Debian's crun supports either version of cgroups, but not both at once.
    ! mountpoint -q /sys/fs/cgroup/unified || umount /sys/fs/cgroup/unified
    findmnt --list --noheadings --submounts --output TARGET /sys | while read -r folder; do
        mount -o remount,bind,ro "$folder"
    done
}

make_folders_private
protect_sysctls
protect_cgroups
# unshare has cut the ties to the machine's mounts. These new ones let a volume pass from kubelet to a container.
mount --make-rshared /
hostname node
ip link set lo up

# This shell stays, to reap the daemons' orphans. When it ends, the kernel ends all the other processes.
trap 'exit 143' TERM
STILE_TEST_PRIVATE=$private env --default-signal "$@" &
wait "$!"

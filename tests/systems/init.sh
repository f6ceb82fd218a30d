#!/bin/bash
# The first process of a guest of ./dev kernels: runs /stile/job, records its status and powers off.
export PATH=/usr/sbin:/usr/bin

set_up() {
    mount -t proc proc /proc &&
        mount -t sysfs sysfs /sys &&
        mount -t securityfs securityfs /sys/kernel/security &&
        mount -t devtmpfs devtmpfs /dev &&
        mkdir /dev/pts /dev/shm &&
        mount -t devpts -o ptmxmode=0666,mode=0620,gid=5 devpts /dev/pts &&
        mount -t tmpfs tmpfs /dev/shm &&
        ln -s /proc/self/fd /dev/fd &&
        ln -s /proc/self/fd/0 /dev/stdin &&
        ln -s /proc/self/fd/1 /dev/stdout &&
        ln -s /proc/self/fd/2 /dev/stderr &&
        echo 1 >/proc/sys/kernel/yama/ptrace_scope &&
        insmod /stile/overlay.ko* &&
        delegate_cgroup &&
        raise_loopback
}

# As systemd does for a user: to daemon by ownership, and to root by the mark. The tests run in a leaf of it.
delegate_cgroup() {
    local top=/sys/fs/cgroup

    mount -t cgroup2 -o nsdelegate cgroup2 $top &&
        mkdir -p $top/delegated/tests &&
        echo '+memory +pids' | tee $top/{,delegated/}cgroup.subtree_control >/dev/null &&
        chown daemon: $top/delegated/{,cgroup.procs,cgroup.subtree_control} &&
        python3 -ISc 'import os, sys; os.setxattr(sys.argv[1], "user.delegate", b"1")' $top/delegated &&
        echo $$ >$top/delegated/tests/cgroup.procs
}

# SIOCSIFFLAGS with IFF_UP. The root has no iproute2.
raise_loopback() {
    python3 -ISc 'import _socket, fcntl; fcntl.ioctl(_socket.socket(), 0x8914, b"lo".ljust(16, b"\0") + b"\1\0")'
}

if set_up; then
    echo "$(uname -srm), Yama scope $(</proc/sys/kernel/yama/ptrace_scope), $(</sys/kernel/security/lsm)"
    bash /stile/job </dev/null 2>&1 | cat
    echo "${PIPESTATUS[0]}" >/stile/out/status
fi
sync
echo o >/proc/sysrq-trigger
sleep infinity

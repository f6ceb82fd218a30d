#!/bin/bash
# Prints what an engine or a cluster could change on a machine, and leaves out what changes by itself.
set -euo pipefail

tools=$STILE_TEST_ENGINES/debian

# unpacked PROGRAM ARG...
unpacked() {
    local libraries

    libraries=lib/$(uname -m)-linux-gnu
    LD_LIBRARY_PATH=$tools/$libraries:$tools/usr/$libraries XTABLES_LIBDIR=$tools/usr/$libraries/xtables \
        "$tools/usr/sbin/$1" "${@:2}"
}

show_network() {
    ip -brief link
    ip -brief address
    ip route show table all | sed 's/ expires [0-9]*sec//'
}

show_firewall() {
    unpacked nft --stateless list ruleset
    unpacked iptables-legacy-save | sed '/^#/d; s/ \[[0-9:]*\]$//'
    unpacked ip6tables-legacy-save | sed '/^#/d; s/ \[[0-9:]*\]$//'
}

# Some cannot be read. The kernel itself changes the first two that are left out, and reading the third has an effect.
show_sysctls() {
    find /proc/sys -type f -perm -u=rw ! -name ns_last_pid ! -name perf_event_max_sample_rate ! -name stat_refresh \
        -exec grep --with-filename --no-messages --text '' {} + || true
}

# Engines make theirs at the top of a hierarchy, or in the cgroup that they start in. Deeper ones come and go with
# other people's logins and services.
show_cgroups() {
    local hierarchy

    findmnt --list --noheadings --types cgroup,cgroup2 --output TARGET | while read -r hierarchy; do
        find "$hierarchy" -mindepth 1 -maxdepth 1 -type d
        cut -d: -f3- /proc/self/cgroup | sort -u | while read -r own; do
            [[ ! -d $hierarchy$own ]] || find "$hierarchy$own" -mindepth 1 -maxdepth 1 -type d
        done
    done | sort -u
}

show_mounts() {
    cat /proc/self/mountinfo
}

show_processes() {
    find /proc/[0-9]*/exe -maxdepth 0 -lname "$STILE_TEST_ENGINES/*" -printf '%h %l\n' 2>/dev/null || true
}

for part in network firewall sysctls cgroups mounts processes; do
    "show_$part" | sed "s/^/$part: /"
done

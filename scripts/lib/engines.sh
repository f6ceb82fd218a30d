# shellcheck shell=bash
# Fetches a container engine and a base image without installing either, and runs a suite with them in private
# namespaces.
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "${BASH_SOURCE[0]}")/suites.sh"

engines=$downloads/engines

# These are unpacked, as installing them would start their daemons.
engine_packages=(docker.io containerd crun containernetworking-plugins iptables nftables)
# What the Containerfile installs by default.
toolchain_packages=(git make)

# download_packages FOLDER STATUS_FILE PACKAGE...: those packages, and what they need beyond the status file's.
download_packages() {
    local apt=(apt-get -q -o "Dir::State::lists=$engines/lists" -o "Dir::Cache=$engines/cache"
        -o "Dir::Cache::archives=$1" -o "Dir::State::status=$2" -o APT::Sandbox::User=root -o Debug::NoLocking=true)

    mkdir -p "$1/partial" "$engines"/{lists/partial,cache}
    quietly "${apt[@]}" update || say 'the package lists could not all be updated; trying those at hand'
    quietly "${apt[@]}" install -y --download-only --no-install-recommends "${@:3}" || die "could not download ${*:3}"
}

# Leaves the engine in $engines/debian, with all the libraries that it needs.
unpack_engine() {
    local root=$engines/debian package

    is_installed "$root/stamp" "${engine_packages[@]}" && return
    say "unpacking ${engine_packages[*]} in $root"
    rm -rf "$root"
    download_packages "$root/archives" /dev/null "${engine_packages[@]}"
    # The machine's own C library stays in use, since its loader starts the programs.
    rm "$root"/archives/libc6_*.deb
    for package in "$root"/archives/*.deb; do
        dpkg-deb --extract "$package" "$root"
    done
    rm -r "$root/archives"
    echo "${engine_packages[*]}" >"$root/stamp"
}

# make_base_image DEB: leaves a bare Debian root in $engines/base.tar. The build has no network, so the root's only
# package source is a folder in it, with what the .deb and the toolchain need.
make_base_image() {
    local root=$engines/base wanted

    wanted="$(dpkg-deb --field "$1" Depends) ${toolchain_packages[*]}"
    is_installed "$engines/base.stamp" "$wanted" && return
    say "making a base image in $engines/base.tar"
    rm -rf --one-file-system "$root" "$engines/base.stamp"
    # What debootstrap mounts ends with the namespace, even if it is interrupted.
    quietly unshare --mount debootstrap --variant=minbase bookworm "$root" || die 'debootstrap failed'
    rm "$root"/var/cache/apt/archives/*.deb
    download_packages "$root/srv/packages" "$root/var/lib/dpkg/status" "$1" "${toolchain_packages[@]}"
    (cd "$root/srv/packages" && dpkg-scanpackages . >Packages 2>/dev/null) || die 'could not index the packages'
    echo 'deb [trusted=yes] file:/srv/packages ./' >"$root/etc/apt/sources.list"
    tar -c -f "$engines/base.tar" -C "$root" .
    rm -rf --one-file-system "$root"
    echo "$wanted" >"$engines/base.stamp"
}

# Runs queue here, since each would take the other's processes for its own leftovers.
prepare_engine() {
    ((EUID == 0)) || die 'this needs root, to start an engine in namespaces of its own'
    install_missing python3-pytest debootstrap:debootstrap dpkg-dev:dpkg-scanpackages iproute2:ip procps:pkill
    STILE_TEST_DEB=$("$top/dev" package deb)
    export STILE_TEST_DEB STILE_TEST_ENGINES=$engines
    umask 022
    mkdir -p "$engines"
    exec 8<"$engines"
    flock 8
    unpack_engine
    make_base_image "$STILE_TEST_DEB"
}

# in_namespaces COMMAND...: in the background, so that a signal reaches this script's traps at once.
in_namespaces() {
    local status=0

    setpriv --pdeathsig KILL \
        unshare --net --mount --uts --ipc --pid --fork --kill-child "$top/scripts/lib/private_machine.sh" "$@" 8<&- &
    unshare_pid=$!
    wait "$unshare_pid" || status=$?
    unshare_pid=
    return "$status"
}

# The kernel ends all processes of a PID namespace with its first one, and only then does unshare return.
end_namespaces() {
    [[ -n ${unshare_pid-} ]] || return 0
    while pkill --parent "$unshare_pid"; do
        sleep 0.1
    done
    wait "$unshare_pid" || true
}

# The exit trap: also after a failure or a signal, it fails the target if the machine has changed.
check_machine() {
    local status=$?

    trap '' INT TERM HUP
    end_namespaces
    "$top/scripts/lib/machine_state.sh" >"$results/after"
    if diff "$results/before" "$results/after" >&2; then
        say "the machine's network, firewall, sysctls, cgroups and mounts are unchanged, and no process is left"
    else
        say 'the machine changed during the run, as shown above'
        status=1
    fi
    rm -rf "$results"
    exit "$status"
}

# engine_suite FOLDER [PYTEST_ARG...]
engine_suite() {
    "$top/scripts/lib/machine_state.sh" >"$results/before"
    trap check_machine EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 143' TERM
    PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=$builds/bytecode suite "$1: the .deb, as user 1000" \
        "$results/pytest.xml" in_namespaces "$python" -m pytest -q --junitxml="$results/pytest.xml" "$top/$1" "${@:2}"
}

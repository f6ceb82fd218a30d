# shellcheck shell=bash
# Unpacks a small Debian root for a guest, with a private apt state and without installing anything.
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "${BASH_SOURCE[0]}")/suites.sh"
# shellcheck source=scripts/lib/private_apt.sh
. "$(dirname "${BASH_SOURCE[0]}")/private_apt.sh"

# What the tests run, the libraries that a cross build links, and what starts a container.
root_packages=(
    base-files base-passwd bash bsdutils coreutils dash diffutils findutils grep gzip libc-bin mawk mount sed tar
    util-linux gcc git make procps strace python3-pytest busybox mksh
    libc6-dev libjansson-dev libmd-dev libunwind-dev
    crun golang-github-containers-common kmod
)

# finish_root FOLDER: the little that the tests need of what the packages' install scripts would do.
finish_root() (
    cd "$1" || exit
    cp usr/share/base-passwd/passwd.master etc/passwd
    cp usr/share/base-passwd/group.master etc/group
    echo '127.0.0.1 localhost' >etc/hosts
    ln -s mawk usr/bin/awk
    ln -s gcc usr/bin/cc
    ln -s which.debianutils usr/bin/which
    mkdir -p srv stile usr/local
    keep_links_inside "$1"
    run_python -m compileall -qq -s "$1" -p / "$1"/usr/lib/python3*
)

# unpack_root ARCH: leaves the packages unpacked in $systems/root-ARCH. Nothing in them is run.
unpack_root() {
    local root=$systems/root-$1 stamp=$systems/root-$1.packages folder package

    [[ ! -f $stamp || $(<"$stamp") != "${root_packages[*]}" ]] || return 0
    say "unpacking Debian for $1 in $root"
    fetch_lists "$1"
    quietly private_apt "$1" apt-get install -y --download-only --no-install-recommends "${root_packages[@]}" ||
        die "could not download the packages for $1"
    rm -rf "$root"
    for folder in bin sbin lib lib64; do
        mkdir -p "$root/usr/$folder"
        ln -s "usr/$folder" "$root/$folder"
    done
    for package in "$systems/apt-$1"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
        rm "$package"
    done
    finish_root "$root"
    echo "${root_packages[*]}" >"$stamp"
}

# stage FOLDER FLAVOUR: copies what the tests need into FOLDER, which becomes /stile inside.
stage() {
    rm -rf "$1"
    mkdir -p "$1"/{build,out}
    (cd "$top" && sources . | tar -c --null -T -) | tar -x -C "$1"
    (cd "$builds/$2" && find app tracer/linux tests/{helpers,seatbelt} -maxdepth 1 -type f -executable | tar -c -T -) |
        tar -x -C "$1/build"
}

#!/bin/bash
# package [deb|tarball|npm]: build that package and print where it is; bare, build all and print the .deb's path
# shellcheck source=scripts/lib/archives.sh
. "$(dirname "$0")/lib/archives.sh"
# shellcheck source=scripts/lib/deb.sh
. "$(dirname "$0")/lib/deb.sh"

# try_also ARG...: makes another package, whose failure must not keep anyone from the .deb. A new shell does it, as
# `set -e` would not hold in a condition.
try_also() {
    local made

    if made=$("$0" "$@"); then
        say "also made $made"
    else
        say "the .deb is made, but \`./dev package $*\` failed"
    fi
}

make_all() {
    make_deb
    try_also tarball amd64
    try_also tarball arm64
    try_also npm
}

command -v dpkg-deb >/dev/null || die 'the packages are built on Debian or Ubuntu; elsewhere, see docs/install.md'
umask 022
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$top" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

case $* in
'') make_all ;;
deb) make_deb ;;
tarball) make_tarball "$(dpkg --print-architecture)" ;;
'tarball amd64' | 'tarball arm64') make_tarball "$2" ;;
npm) make_npm_package ;;
*) die 'usage: ./dev package [deb | tarball [amd64|arm64] | npm]' ;;
esac

#!/bin/bash
# run [OPTIONS] -- COMMAND: build stile and run a command in its sandbox

# Prints the path of an up-to-date copy of stile. A running stile is read-only in its own sandbox and the folders
# above it cannot be removed, so one run from a build folder could neither be rebuilt nor cleaned away.
fresh_copy() {
    # shellcheck source=scripts/lib/common.sh
    . "$(dirname "$0")/lib/common.sh"
    local name built copy

    need build
    build release
    for name in stile-unwind stile-ui stile; do
        built=$builds/release/app/$name copy=$top/.run/$name
        if [[ -f $built ]] && ! cmp -s "$built" "$copy"; then
            install -D "$built" "$copy.$$"
            mv -f "$copy.$$" "$copy"
        fi
    done
    echo "$copy"
}

# The set-up runs in a subshell, so that none of its variables or shell options reach the command.
set -- "$(fresh_copy)" run "$@"
[ -n "$1" ] || exit 125
exec "$@"

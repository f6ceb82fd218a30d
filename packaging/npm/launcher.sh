#!/bin/sh
# The npm package's `stile`: becomes the native program for this processor, so that no Node.js has to start.
# It sets variables only in a subshell, as one might be exported for the command. It takes no program from the PATH,
# where a sandboxed command may have put one.

find_native_program() {
    system=$(command -p uname -sm)
    case $system in
    'Linux x86_64') platform=linux-x64 ;;
    'Linux aarch64') platform=linux-arm64 ;;
    *)
        echo "stile: this package is for Linux on x86-64 or arm64, not for ${system:-this system}; on Windows, use WSL2" >&2
        return
        ;;
    esac
    launcher=$(command -p readlink -f -- "$0") || {
        printf 'stile: cannot find the package that %s belongs to\n' "$0" >&2
        return
    }
    program=${launcher%/bin/stile}/native/$platform/bin/stile
    if [ -x "$program" ]; then
        printf %s "$program"
    else
        printf 'stile: %s is missing or cannot be run; install the package again\n' "$program" >&2
    fi
}

set -- "$(find_native_program)" "$@"
[ -n "$1" ] || exit 125
exec "$@"

#!/bin/sh
# The npm package's `stile`: becomes the native program for this processor, so that no Node.js has to start.
# It sets variables only in a subshell, as one might be exported for the command. It takes no program from the PATH,
# where a sandboxed command may have put one.

use_system_programs() {
    PATH=/usr/bin:/bin:/run/current-system/sw/bin
    export LC_ALL=C
}

find_native_program() {
    use_system_programs
    system=$(uname -sm) || {
        echo "stile: cannot tell the processor without uname in $PATH; start the program in the package's native/" >&2
        return
    }
    case $system in
    'Linux x86_64') platform=linux-x64 ;;
    'Linux aarch64') platform=linux-arm64 ;;
    *)
        echo "stile: this package is for Linux on x86-64 or arm64, not for $system; on Windows, use WSL2" >&2
        return
        ;;
    esac
    launcher=$(readlink -f -- "$0") || {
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

# dash drops variables such as a.b, and bash's exported functions. app/launcher.c puts them back.
# They travel in parts, as the kernel limits the size of one variable.
print_exports_of_dropped_variables() {
    use_system_programs
    set -- -zv '^[A-Za-z_][A-Za-z0-9_]*=' "/proc/$$/environ"
    grep -q "$@" 2>/dev/null || return
    number=0 IFS='
'
    for part in $(grep "$@" | od -An -v -tx1 -w16384); do
        number=$((number + 1))
        echo "export STILE_LAUNCHER_VARIABLES_$number='$part'"
    done
}

set -- "$(find_native_program)" "$@"
[ -n "$1" ] || exit 125
eval "$(print_exports_of_dropped_variables)"
exec "$@"

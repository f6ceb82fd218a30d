#!/bin/bash
# compat [PYTEST_ARG...]: run real tools and CPython's own tests in the sandbox
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "$0")/lib/suites.sh"

conda_packages=('go-nocgo>=1.26' uv pnpm rust ccache sccache gradle just deno mise fnm pixi micromamba dotnet-sdk pipx
    ruby kotlin conda)
# Debian's packages of these would start them as services.
server_packages=(openssh postgresql)
npm_packages=(playwright-core create-vite)

# install_conda_packages PREFIX PACKAGE...
install_conda_packages() {
    local wanted=("${@:2}")

    is_installed "$1/from-conda-forge" "${wanted[@]}" && return
    rm -rf "$1"
    from_conda_forge "$1" "${wanted[@]}" && echo "${wanted[*]}" >"$1/from-conda-forge" && return
    say "skipping the tests of the tools that are not on the PATH; with micromamba, run: micromamba create -p $1" \
        "-c conda-forge ${wanted[*]@Q}"
}

install_npm_packages() (
    is_installed "$1/from-npm" "${npm_packages[@]}" && return
    say "installing ${npm_packages[*]} from npm in $1"
    umask 022
    quietly npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --no-package-lock "${npm_packages[@]}" ||
        die 'could not install the packages from npm'
    echo "${npm_packages[*]}" >"$1/from-npm"
)

need build compat
install_missing "$(run_python -c 'import sys; print("libpython%d.%d-testsuite" % sys.version_info[:2])')"
if [[ ! -v STILE_TEST_TOOLS ]]; then
    export STILE_TEST_TOOLS=$downloads/tools
    install_conda_packages "$STILE_TEST_TOOLS" "${conda_packages[@]}"
    install_conda_packages "$STILE_TEST_TOOLS/servers" "${server_packages[@]}"
    install_npm_packages "$STILE_TEST_TOOLS/npm"
fi
! find_zig || export STILE_ZIG=$zig
build release
for user in "${users[@]}"; do
    pytest_suite tests/compat release "$user" '' "$@"
done
sum_up

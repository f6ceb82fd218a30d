#!/bin/bash
# installed [PYTEST_ARG...]: test stile as installed from a clone and from each package, with the checkout gone
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "$0")/lib/suites.sh"

((EUID == 0)) || die 'this needs root, to install in a mount namespace of its own'
need build test node
install_missing scdoc:scdoc dpkg-dev:dpkg-shlibdeps bash-completion zsh:zsh fish:fish man-db:mandb

# Not in a temporary folder, where everything is writable in the sandbox.
scratch=$(mktemp -d /srv/stile-installed-XXXXXX)
trap 'rm -rf --one-file-system "$results" "$scratch"' EXIT
chmod 755 "$scratch"
cp -r "$top/tests/installed" "$scratch/tests"
chmod -R a+rX "$scratch/tests"

say 'building a clone of the last commit'
quietly git clone "file://$top" "$scratch/clone"
quietly meson setup "$scratch/clone/build/plain" "$scratch/clone"
quietly ninja -C "$scratch/clone/build/plain"
deb=$(STILE_BUILD_ROOT=$scratch/clone/build "$scratch/clone/dev" package)
mv "$deb" "$scratch/stile.deb"
for processor in x86_64 aarch64; do
    mv "${deb%/*}"/stile-*-linux-"$processor".tar.gz "$scratch/stile-$processor.tar.gz"
done
mv "${deb%/*}"/stile-sandbox-*.tgz "$scratch/stile.tgz"

for route in clone deb tarball npm-root npm-user; do
    suite "tests/installed: by the route $route" "$scratch/report.xml" \
        unshare --mount "$scratch/tests/inside.sh" "$route" "$scratch" "$top" "$@"
done
sum_up

#!/bin/bash
# ROUTE SCRATCH CHECKOUT [PYTEST_ARG...]: installs stile, takes its sources away, and tests it as an ordinary user.
# ./dev installed starts this in a mount namespace, which takes the installation with it when it ends.
set -euo pipefail

route=$1 scratch=$2 checkout=$3
private=$scratch/private variables=()
[[ $(readlink /proc/self/ns/mnt) != $(readlink "/proc/$PPID/ns/mnt") ]] || {
    echo 'run ./dev installed instead' >&2
    exit 2
}

cd "$scratch"
mkdir -p "$private"
mount -t tmpfs -o mode=755 private "$private"
for folder in /usr /var/lib/dpkg; do
    mkdir -p "$private$folder"/{upper,work}
    mount -t overlay -o "lowerdir=$folder,upperdir=$private$folder/upper,workdir=$private$folder/work" overlay "$folder"
done
# A stile that the machine already has must not stand in for a missing part.
rm -f /usr/{,local/}{bin/stile,libexec/stile-{unwind,ui}}
rm -rf /usr/{,local/}lib/node_modules/stile-sandbox

home=$private/user/home path=/usr/local/bin:/usr/bin:/bin
as_user=(setpriv --reuid=daemon --regid=daemon --clear-groups)
install -d -o daemon "$private/user" "$home"
suites=(tests/test_installed.py)

if [[ $route == clone ]]; then
    meson install --quiet --no-rebuild -C clone/build/plain
    rm -rf clone
fi
mount -t tmpfs -o ro gone "$checkout"

case $route in
clone)
    prefix=/usr/local command=/usr/local/bin/stile
    # Without it, Debian's fish looks only under /usr.
    variables=(XDG_DATA_DIRS=/usr/local/share:/usr/share)
    suites+=(tests/test_completions.py)
    ;;
deb)
    dpkg --no-triggers --log=/dev/null --install stile.deb >/dev/null
    prefix=/usr command=/usr/bin/stile
    suites+=(tests/test_deb.py tests/test_completions.py)
    ;;
tarball)
    prefix=$home/.stile command=$home/.stile/bin/stile
    "${as_user[@]}" mkdir "$prefix"
    "${as_user[@]}" tar -xf "stile-$(uname -m).tar.gz" --strip-components=1 -C "$prefix"
    variables=("STILE_PACKAGES=$scratch")
    suites+=(tests/test_static.py)
    ;;
npm-root)
    unshare --net env -i "PATH=$path" "HOME=$private" npm install --global --prefix=/usr/local --silent ./stile.tgz
    prefix=/usr/local/lib/node_modules/stile-sandbox command=/usr/local/bin/stile
    ;;
npm-user)
    unshare --net "${as_user[@]}" env -i "PATH=$path" "HOME=$home" \
        npm install --global "--prefix=$home/.local" --offline --ignore-scripts --silent ./stile.tgz
    prefix=$home/.local/lib/node_modules/stile-sandbox command=$home/.local/bin/stile
    variables=("STILE_PACKAGES=$scratch")
    suites+=(tests/test_npm.py)
    ;;
esac
[[ :$path: == *:${command%/*}:* ]] || path=${command%/*}:$path

status=0
"${as_user[@]}" env -i "PATH=$path" LANG=C.UTF-8 "STILE_PREFIX=$prefix" "STILE_COMMAND=$command" "${variables[@]}" \
    /usr/bin/python3 -B -m pytest -q --basetemp="$private/user/tests" --junitxml="$private/user/report.xml" \
    "${suites[@]}" "${@:4}" || status=$?
cp "$private/user/report.xml" report.xml
exit "$status"

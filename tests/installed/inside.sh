#!/bin/bash
# clone|deb SCRATCH CHECKOUT [PYTEST_ARG...]: installs stile, takes its sources away, and tests it as an ordinary user.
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

case $route in
clone)
    meson install --quiet --no-rebuild -C clone/build/plain
    rm -rf clone
    prefix=/usr/local
    # Without it, Debian's fish looks only under /usr.
    variables=(XDG_DATA_DIRS=/usr/local/share:/usr/share)
    ;;
deb)
    dpkg --no-triggers --log=/dev/null --install stile.deb >/dev/null
    prefix=/usr
    ;;
esac
mount -t tmpfs -o ro gone "$checkout"

install -d -o daemon "$private/user"
status=0
setpriv --reuid=daemon --regid=daemon --clear-groups \
    env -i PATH=/usr/local/bin:/usr/bin:/bin LANG=C.UTF-8 "STILE_PREFIX=$prefix" "${variables[@]}" \
    /usr/bin/python3 -B -m pytest -q --basetemp="$private/user/tests" --junitxml="$private/user/report.xml" \
    tests "${@:4}" || status=$?
cp "$private/user/report.xml" report.xml
exit "$status"

#!/bin/bash
# in_container.sh user|root COMMAND...: in a guest, runs the command under crun on an overlay of the guest's root.
set -eu

[[ -f /stile/job ]] || {
    echo 'this runs only in a guest of ./dev container' >&2
    exit 1
}
mkdir -p /run/bundle/{root,upper,work}
[[ $1 == root ]] || chown daemon: /srv /stile/out
python3 "${0%/*}/container_config.py" "$@" >/run/bundle/config.json
cd /run/bundle
mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
exec crun run stile-test

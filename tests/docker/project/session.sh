#!/bin/sh
# confined|work|flood|wait: the steps of the session that the tests run in a container.
set -eu

# expect FIELD VALUE: of process 1, since stile gives the command a seccomp filter and no_new_privs in any case.
expect() {
    found=$(awk -v field="$1:" '$1 == field { print $2 }' /proc/1/status)
    echo "$1 $found"
    [ "$found" = "$2" ]
}

case $1 in
confined)
    expect Uid 1000
    expect Seccomp 2
    expect NoNewPrivs 1
    for set in CapInh CapPrm CapEff CapBnd CapAmb; do
        expect $set 0000000000000000
    done
    ;;
work)
    mkdir out
    for file in src/*; do
        sed -i s/old/new/ "$file"
        cp "$file" out/
    done
    # User 1000 could do each of these, but for stile.
    touch "$HOME/outside" /records/forged || true
    rm -rf notes || true
    ls notes
    ;;
flood)
    mkdir flood
    for number in $(seq 50000); do
        echo >"flood/$number"
    done
    ;;
wait)
    mkfifo /tmp/gate
    echo waiting
    read -r _ </tmp/gate
    ;;
esac

#!/bin/bash
# build [FLAVOUR]: build stile and print where it is
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

flavour=${1:-release}
[[ -v flavours[$flavour] ]] || die "there is no flavour '$flavour'; choose from: ${!flavours[*]}"
need build
build "$flavour"
echo "$builds/$flavour/app/stile"

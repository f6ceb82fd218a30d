#!/bin/bash
# page [TEXT | --pictures DIR]: test the page in Chromium, or take pictures of all its screens
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "$0")/lib/suites.sh"

need build
if [[ ${1-} != --pictures ]]; then
    STILE_TEST_MATCH=${1-} page_suite
    sum_up
    exit
fi
need page
install_missing fonts-noto-cjk
need_node_tools
build plain
STILE_BUILD=$builds/plain node "$top/tests/page/pictures.js" "${2:?name a folder for the pictures}"

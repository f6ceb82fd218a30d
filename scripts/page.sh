#!/bin/bash
# page [TEXT|MODE]: test the page in Chromium; the modes are --measure and --pictures DIR
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "$0")/lib/suites.sh"

# run_script NAME [ARG...]
run_script() {
    need page
    need_node_tools
    build plain
    STILE_BUILD=$builds/plain node "$top/tests/page/$1" "${@:2}"
}

need build
case ${1-} in
--measure)
    run_script measure.js
    ;;
--pictures)
    install_missing fonts-noto-cjk
    run_script pictures.js "${2:?name a folder for the pictures}"
    ;;
*)
    STILE_TEST_MATCH=${1-} page_suite
    sum_up
    ;;
esac

# shellcheck shell=bash
# Runs test suites to their end whatever fails, then sums them up in one line.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
outcomes=()

# The flavour that stands for a plain build.
plain=${STILE_TEST_FLAVOUR:-plain}

# Values of STILE_TEST_USER. Only root can run commands as somebody else.
users=(user)
((EUID != 0)) || users+=(root)

# suite TITLE REPORT COMMAND...: the command writes JUnit XML to REPORT.
suite() {
    local status=0 kept=$results/${#outcomes[@]}.xml

    echo "== $1"
    rm -f "$2"
    "${@:3}" || status=$?
    [[ ! -f $2 ]] || mv "$2" "$kept"
    outcomes+=(--suite "$1" "$status" "$kept")
}

# pytest_suite FOLDER FLAVOUR USER RUN_OPTIONS [PYTEST_ARG...]
pytest_suite() {
    local options="$4${4:+${STILE_TEST_OPTIONS:+ }}${STILE_TEST_OPTIONS-}"

    STILE_BUILD=$builds/$2 STILE_TEST_USER=$3 STILE_TEST_OPTIONS=$options \
        suite "$1: $2 build, as $3${options:+, $options}" "$results/pytest.xml" \
        run_python -m pytest -q -rfEs -p no:cacheprovider --junitxml="$results/pytest.xml" "$top/$1" "${@:5}"
}

# page_suite: as whoever runs it, since the browser has to be the server's user.
page_suite() {
    need page
    need_node_tools
    build "$plain"
    STILE_BUILD=$builds/$plain suite "tests/page: $plain build, in Chromium" "$results/page.xml" \
        node --test --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=junit --test-reporter-destination="$results/page.xml" "$top/tests/page/page.test.js"
}

# Fails if any suite did.
sum_up() {
    run_python "$top/scripts/lib/tally.py" "${outcomes[@]}"
}

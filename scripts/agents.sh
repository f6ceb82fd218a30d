#!/bin/bash
# agents [PYTEST_ARG...]: run real coding agents from npm, with stile's hooks, against a scripted model
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "$0")/lib/suites.sh"

clients=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
    @github/copilot@1.0.102)
[[ -z ${STILE_AGENTS-} ]] || read -ra clients <<<"$STILE_AGENTS"
export STILE_AGENTS_DIR=$builds/agents

need build
install_missing python3-pytest git:git curl:curl npm:npm iproute2:ip util-linux:unshare
build release
if [[ ! -f $STILE_AGENTS_DIR/installed || $(<"$STILE_AGENTS_DIR/installed") != "${clients[*]}" ]]; then
    say "installing ${clients[*]}"
    quietly npm install --prefix "$STILE_AGENTS_DIR" --ignore-scripts --no-audit --no-fund --no-package-lock \
        "${clients[@]}" || die 'could not install the agents'
    echo "${clients[*]}" >"$STILE_AGENTS_DIR/installed"
fi

# The agents get a network of their own, with nothing on it but the model.
offline=(unshare --net sh -c 'ip link set lo up && exec "$@"' sh)
((EUID == 0)) || offline=(unshare --map-root-user "${offline[@]}" unshare --map-user="$EUID" --map-group="$(id -g)")

STILE_BUILD=$builds/release STILE_TEST_USER=user suite tests/agents "$results/pytest.xml" \
    "${offline[@]}" "$python" -B -m pytest -q --junitxml="$results/pytest.xml" "$top/tests/agents" "$@"
sum_up

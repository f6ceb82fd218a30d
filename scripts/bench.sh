#!/bin/bash
# bench [--peers] [OPTIONS]: time stile beside the bare command and other sandboxes
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

peers=$builds/peers

# landstrip's binary is a package of its own, and the wrapper around it is not timed.
install_peers() {
    install_missing socat:socat ripgrep:rg
    say "installing the peers in $peers"
    mkdir -p "$peers"
    quietly npm install --prefix "$peers" --save-exact --ignore-scripts --no-audit --no-fund --no-package-lock \
        @openai/codex@0.177.3 @anthropic-ai/sandbox-runtime@0.0.84 \
        "@landstrip/landstrip-linux-$(node -p process.arch)@0.19.2" || die 'could not install the peers'
}

need build bench
install_missing strace:strace npm:npm
options=()
for option; do
    if [[ $option == --peers ]]; then
        install_peers
    else
        options+=("$option")
    fi
done
build release
PYTHONPATH=$top run_python -m bench --stile "$builds/release/app/stile" --modules "$peers/node_modules" \
    "${options[@]}"

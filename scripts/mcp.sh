#!/bin/bash
# mcp [PYTEST_ARG...]: test stile mcp with the official SDKs' clients, from npm
# shellcheck source=scripts/lib/suites.sh
. "$(dirname "$0")/lib/suites.sh"

# The first speaks the protocol up to 2025-11-25, and the second 2026-07-28.
sdk_version=1.32.3
client_version=2.6.0
export STILE_MCP_SDK=$builds/mcp-sdk-$sdk_version-$client_version

need build
install_missing python3-pytest git:git nodejs:node npm:npm
build release
if [[ ! -f $STILE_MCP_SDK/installed ]]; then
    quietly npm install --prefix "$STILE_MCP_SDK" --ignore-scripts --no-audit --no-fund \
        "@modelcontextprotocol/sdk@$sdk_version" "@modelcontextprotocol/client@$client_version" ||
        die 'could not install the MCP SDKs'
    touch "$STILE_MCP_SDK/installed"
fi
for user in "${users[@]}"; do
    pytest_suite tests/mcp release "$user" '' "$@"
done
sum_up

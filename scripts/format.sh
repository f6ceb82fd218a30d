#!/bin/bash
# format [FILE...]: format the C files named, or all C files, the page and the client
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

need format
if (($#)); then
    clang-format -i "$@"
else
    cd "$top" || exit
    sources '*.c' '*.h' | xargs -0 clang-format -i
    need_node_tools
    prettier --write
fi

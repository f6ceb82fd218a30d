#!/bin/bash
# docker [PYTEST_ARG...]: build contrib/Containerfile and test it under a Docker engine of its own
# shellcheck source=scripts/lib/engines.sh
. "$(dirname "$0")/lib/engines.sh"

prepare_engine
engine_suite tests/docker "$@"
sum_up

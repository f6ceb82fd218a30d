#!/bin/bash
# kubernetes [PYTEST_ARG...]: run contrib/kubernetes/job.yaml on a one-node cluster of its own
# shellcheck source=scripts/lib/engines.sh
. "$(dirname "$0")/lib/engines.sh"

cluster_packages=(kubernetes-{server,node,client}'=1.34' etcd)

install_cluster() {
    local prefix=$engines/conda

    is_installed "$prefix/stamp" "${cluster_packages[@]}" && return
    rm -rf "$prefix"
    from_conda_forge "$prefix" "${cluster_packages[@]}" ||
        die "could not install ${cluster_packages[*]} from conda-forge; that needs micromamba on the PATH"
    echo "${cluster_packages[*]}" >"$prefix/stamp"
}

prepare_engine
install_missing openssl:openssl python3-yaml
install_cluster
engine_suite tests/kubernetes "$@"
sum_up

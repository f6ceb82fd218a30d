supervisor_linux_sources += files('census.c', 'cgroup.c', 'cgroup_parent.c', 'findings.c', 'usage.c', 'watch.c')

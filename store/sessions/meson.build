store_linux_sources += files('apply.c', 'changes.c', 'links.c', 'live_locks.c', 'session.c')

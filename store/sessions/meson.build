store_linux_sources += files('apply.c', 'changes.c', 'live_locks.c', 'session.c')

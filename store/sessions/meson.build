store_linux_sources += files('apply.c', 'changes.c', 'live_locks.c', 'loans.c', 'session.c')

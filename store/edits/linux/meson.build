store_linux_sources += files('authorship.c', 'edit_journal.c', 'proposal.c')

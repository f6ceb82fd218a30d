app_linux_sources += files('cmd_diff.c', 'cmd_session.c', 'cmd_undo.c', 'undo_wording.c', 'unified_diff.c')

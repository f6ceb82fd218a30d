app_linux_sources += files('changes.c', 'file_page.c', 'live.c', 'routes.c', 'sessions.c', 'undo.c')

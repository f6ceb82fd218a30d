app_macos_sources += files('commands.c')

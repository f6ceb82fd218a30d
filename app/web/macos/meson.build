app_macos_sources += files('routes.c')

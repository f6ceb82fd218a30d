server_sources = files(
  'access.c',
  'api.c',
  'client.c',
  'http.c',
  'linux/client_check.c',
  'main.c',
  'news.c',
  'presence.c',
  'relay.c',
  'respond.c',
)
server_sources += custom_target(
  'assets',
  input: page_files,
  output: 'assets.c',
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'],
)

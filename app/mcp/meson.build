app_sources += files(
  'call.c',
  'capture.c',
  'child.c',
  'cmd_mcp.c',
  'elicit.c',
  'result.c',
  'scope.c',
  'server.c',
  'tools.c',
  'wire.c',
)

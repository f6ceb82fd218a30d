supervisor_linux_sources += files(
  'http_body.c',
  'http_head.c',
  'http_relay.c',
  'proxy_link.c',
  'proxy_pump.c',
  'proxy_relay.c',
  'proxy_verdict.c',
  'socks_message.c',
  'socks_relay.c',
)

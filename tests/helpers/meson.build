# These run inside the sandbox and pass bad pointers on purpose, so they are never sanitized.
test_helpers = []
foreach name : ['load', 'rawcall', 'race', 'race_listen', 'race_net', 'without']
  test_helpers += executable(
    name,
    name + '.c',
    dependencies: dependency('threads'),
    override_options: ['b_sanitize=none'],
  )
endforeach

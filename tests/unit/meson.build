# Optional, so that stile builds without a test framework. `./dev test` fails if no unit test ran.
cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  subdir_done()
endif

fake_world = static_library('fake_world', 'fake_world.c', dependencies: [policy, cmocka])

foreach name : [
  'allowlist',
  'anchor',
  'base',
  'coverage',
  'defaults',
  'escape',
  'git_config',
  'git_dirs',
  'io',
  'line',
  'pattern',
  'project',
  'rules',
  'secrets',
  'settings',
]
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', link_with: fake_world, dependencies: [policy, cmocka]),
    protocol: 'tap',
    env: { 'CMOCKA_MESSAGE_OUTPUT': 'TAP' },
  )
endforeach

test(
  'risk',
  executable('test_risk', 'test_risk.c', dependencies: [policy, cmocka]),
  protocol: 'tap',
  env: { 'CMOCKA_MESSAGE_OUTPUT': 'TAP', 'RISK_CASES': meson.current_source_dir() / 'risk_cases.txt' },
)

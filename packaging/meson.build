# The generator reads the real tables. Like make-filter, a cross build runs it through the exe_wrapper.
describe = executable('describe', 'completions.c', 'describe.c', 'manual.c', 'operands.c', 'schema.c', dependencies: app)
if not meson.can_run_host_binaries()
  subdir_done()
endif

data = get_option('datadir')
custom_target(
  output: 'settings.schema.json',
  command: [describe, '--schema'],
  capture: true,
  install: true,
  install_dir: data / 'stile',
)

foreach row : [
  ['stile.bash', 'stile', 'bash-completion/completions'],
  ['stile.fish', 'stile.fish', 'fish/vendor_completions.d'],
  ['stile.zsh', '_stile', 'zsh/site-functions'],
]
  custom_target(
    row[0] + '-completion',
    input: 'completions' / row[0] + '.in',
    output: row[1],
    command: [describe, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: data / row[2],
  )
endforeach

scdoc = find_program('scdoc', native: true, required: false)
foreach section : ['1', '5']
  page = 'stile.' + section
  source = custom_target(
    input: 'man' / page + '.scd.in',
    output: page + '.scd',
    command: [describe, '@INPUT@'],
    capture: true,
    build_by_default: true,
  )
  if scdoc.found()
    custom_target(
      input: source,
      output: page,
      command: [scdoc],
      feed: true,
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man' + section,
    )
  endif
endforeach

docs = data / 'doc/stile'
install_data('../README.md', '../CHANGELOG.md', '../SECURITY.md', '../CONTRIBUTING.md', '../LICENSE', install_dir: docs)
install_subdir('../docs', install_dir: docs)
install_subdir('../contrib', install_dir: docs)

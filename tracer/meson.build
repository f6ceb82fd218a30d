tracer_sources = files('helpers.c', 'launch.c', 'trials.c')
tracer_linux_sources = []
tracer_macos_sources = []
subdir('linux')
subdir('macos')

tracer_lib = static_library(
  'tracer',
  tracer_sources,
  system == 'linux' ? tracer_linux_sources : tracer_macos_sources,
  implicit_include_directories: false, # or <linux/filter.h> would be the one in linux/
  c_args: [
    '-DSTILE_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    '-DSTILE_LIBEXEC="@0@"'.format(get_option('prefix') / get_option('libexecdir')),
  ],
  dependencies: policy,
)
tracer = declare_dependency(link_with: tracer_lib, dependencies: policy)

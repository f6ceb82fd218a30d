tracer_linux_sources += files(
  'attach.c',
  'attach_stop.c',
  'backend.c',
  'broker.c',
  'broker_bind.c',
  'broker_entry.c',
  'broker_exec.c',
  'broker_kill.c',
  'broker_listen.c',
  'broker_meta.c',
  'broker_open.c',
  'broker_receive.c',
  'broker_send.c',
  'broker_signal.c',
  'broker_socket.c',
  'caller.c',
  'caller_socket.c',
  'caller_stack.c',
  'confine.c',
  'decode.c',
  'deep_rules.c',
  'devices.c',
  'epoll_watches.c',
  'filter.c',
  'findings.c',
  'floor.c',
  'identity.c',
  'inject.c',
  'kept_sockets.c',
  'locate.c',
  'members.c',
  'memory.c',
  'notify.c',
  'open_rights.c',
  'path_walk.c',
  'ptrace.c',
  'receivers.c',
  'redirections.c',
  'request.c',
  'resolve.c',
  'restart.c',
  'sandbox.c',
  'socket_address.c',
  'socket_options.c',
  'socket_side.c',
  'tcp_state.c',
  'trap.c',
  'woken_call.c',
  'worker_pool.c',
)
subdir('abi')

if system != 'linux'
  subdir_done()
endif
cpu = host_machine.cpu_family()
if cpu not in ['x86_64', 'aarch64']
  error('stile has no system-call table for ' + cpu)
endif
table_sources = files('abi/syscall_table.c', 'abi/syscalls_@0@.c'.format(cpu))
filter_graph_sources = files('filter_graph.c', 'filter_ranges.c')

# Built for the host, whose call numbers it needs; a cross build runs it through the exe_wrapper.
make_filter = executable(
  'make-filter',
  'make_filter.c',
  filter_graph_sources,
  table_sources,
  dependencies: base,
)
tracer_linux_sources += [
  table_sources,
  files('abi/registers_@0@.c'.format(cpu), 'abi/tracee_@0@.c'.format(cpu)),
  custom_target('filter_program.c', output: 'filter_program.c', command: [make_filter], capture: true),
]
subdir('unwind')

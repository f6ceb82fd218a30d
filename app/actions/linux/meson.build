app_linux_sources += files(
  'comparison.c',
  'file_change.c',
  'session_work.c',
  'undo_order.c',
  'undo_report.c',
  'undo_wording.c',
)

supervisor_macos_sources += files('absent.c', 'attend.c', 'doctor.c', 'launch.c', 'proof.c', 'seatbelt.c')

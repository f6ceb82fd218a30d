#include "policy/paths/defaults.h"

static const struct default_place places[] = {
    { "temporary files", "/tmp", .subject = SUBJECT_SHARED_TEMPORARY },
    { "temporary files", "/var/tmp", .subject = SUBJECT_SHARED_TEMPORARY },
    { "temporary files", "/dev/shm", .subject = SUBJECT_SHARED_TEMPORARY },
    { 0 },
};

const struct system_defaults linux_defaults = { places, (const char *const[]){ NULL } };

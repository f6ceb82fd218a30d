/* stile doctor on macOS: makes the proof afresh, and says what Seatbelt leaves out. */
#include "supervisor/platform/doctor.h"

#include <sys/utsname.h>

#include "supervisor/run/macos/proof.h"
#include "tracer/macos/system.h"
#include "base/output.h"

static const char *const notes[] = {
    "Seatbelt does not tell what it refuses: a command sees only \"Operation not permitted\"",
    "high-risk commands are found in the given line only, not in the scripts that it starts",
    "nothing is kept for stile undo",
    "a tool's home folder that holds protected files, such as ~/.cargo or ~/.m2, must be made outside the sandbox",
};

int doctor_examine(struct run *run, struct setup *setup, json_t **ret, struct error *error)
{
    json_t *checks = json_array(), *listed = json_array();
    bool enforced = proof_make(run, checks, error) == 0;
    struct utsname system;
    char build[256] = "";

    (void)setup;
    for (size_t i = 0; i < COUNT(notes); i++)
        json_array_append_new(listed, json_string(notes[i]));
    uname(&system);
    system_build(build, sizeof(build));
    *ret = json_pack("{si sb ss so so ss so so so*}", "version", 1, "enforced", enforced, "backend", "seatbelt",
                     "build", json_bytes(build), "kernel", json_bytes(system.release), "machine", system.machine,
                     "checks", checks, "notes", listed, "error", json_bytes(enforced ? NULL : error->text));
    return 0;
}

void doctor_print_system(const json_t *findings)
{
    print_line("system    macOS build %s, %s", json_text(findings, "build"), json_text(findings, "machine"));
    print_line("back end  seatbelt");
}

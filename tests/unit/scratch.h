/* A throw-away home with a project in it, for the tests that need a real disk. */
#pragma once

#include "tests/unit/unit.h"

#include "supervisor/setup/load.h"

struct scratch {
    char *top;
    struct setup setup; /* with the default settings, loaded in the project */
};

/* cmocka's setup and teardown. Between them, $HOME is the home and the working directory is the project. */
int scratch_enter(void **state);
int scratch_leave(void **state);

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

/* Makes the folders above it too. */
void write_text(const char *path, const char *text);

/* Whether the file holds just that. */
bool has_text(const char *path, const char *text);

/* A path from the project made absolute. It is valid until the next call. */
const char *in_project(const char *path);

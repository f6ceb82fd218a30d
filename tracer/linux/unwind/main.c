/* stile-unwind: prints the stack of a paused thread. launch.h describes its input and output. */
#include "base/io.h"
#include "tracer/linux/unwind/confine.h"
#include "tracer/linux/unwind/launch.h"
#include "tracer/linux/unwind/module.h"
#include "tracer/linux/unwind/target.h"

#define MAX_REQUEST (16 << 20)

/* Each frame is written at once, so that a crash or the time limit costs only those after it. */
static int print_frame(const struct maps *maps, uint64_t address)
{
    CLEANUP(module_close) struct module module = { 0 };
    char name[UNWIND_MAX_NAME] = "";
    auto_buf line = { 0 };

    /* A return address may lie just past the end of its function. */
    if (module_open(maps, address - 1, &module) == 0)
        module_function(&module, address - 1, name, sizeof(name));
    buf_printf(&line, "%llx %.*s\n", (unsigned long long)address, (int)strcspn(name, "\n"), name);
    return write_all(STDOUT_FILENO, line.data, line.length);
}

static int print_stack(struct target *target)
{
    unw_cursor_t cursor;
    unw_word_t address;
    int r = target_begin(target, &cursor);

    for (int i = 0; r == 0 && i < UNWIND_MAX_FRAMES && unw_get_reg(&cursor, UNW_REG_IP, &address) == 0; i++) {
        r = print_frame(&target->maps, address);
        if (unw_step(&cursor) <= 0)
            break;
    }
    return r;
}

static int serve(void)
{
    auto_buf request = { 0 };
    struct target target = { 0 };
    int r = read_all(STDIN_FILENO, MAX_REQUEST, &request);

    if (r < 0)
        return r;
    if (request.length <= sizeof(target.registers))
        return -EINVAL;
    memcpy(&target.registers, request.data, sizeof(target.registers));
    r = maps_parse(request.data + sizeof(target.registers), &target.maps);
    if (r == 0)
        r = print_stack(&target);
    maps_free(&target.maps);
    return r;
}

int main(void)
{
    int r;

    if (isatty(STDIN_FILENO))
        r = -EINVAL;
    else
        r = confine_unwinder();
    if (r == 0)
        r = serve();
    if (r < 0)
        fprintf(stderr, "stile-unwind: %s; this program is run by stile --stacks\n", strerror(-r));
    /* Exit handlers, such as a sanitizer's, would make calls that are now refused. */
    _exit(r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

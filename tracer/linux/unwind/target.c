#include "tracer/linux/unwind/target.h"

#include "base/cleanup.h"
#include "tracer/linux/unwind/module.h"

/* No process has memory here. It reads as zeros: an index whose one row leads to the entry at its base. */
#define ONE_ROW_INDEX (1ULL << 63)

/* libunwind exports this for unwinders with accessors of their own, but declares it in no installed header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table, unw_proc_info_t *ret,
                        int need_unwind_info, void *target);

/* The start of .eh_frame_hdr, in the one encoding that linkers write. Rows of two 32-bit offsets follow. */
struct index_header {
    uint8_t format[4];
    int32_t frames;
    uint32_t rows;
};

static int locate_index(const struct module *module, uint64_t address, unw_dyn_info_t *table)
{
    static const uint8_t usual_format[] = { 1, 0x1b, 0x03, 0x3b };
    struct index_header header;
    uint64_t entry;

    if (module->frame_index && target_read(module->frame_index, &header, sizeof(header)) &&
        memcmp(header.format, usual_format, sizeof(usual_format)) == 0) {
        table->format = UNW_INFO_FORMAT_REMOTE_TABLE;
        table->u.rti = (unw_dyn_remote_table_info_t){ .segbase = module->frame_index,
                                                      .table_len = header.rows,
                                                      .table_data = module->frame_index + sizeof(header) };
        return 0;
    }
    /* gcc links a static program without an index. */
    if (module_frame_entry(module, address, &entry) < 0)
        return -ENOENT;
    table->format = UNW_INFO_FORMAT_IP_OFFSET;
    table->u.rti = (unw_dyn_remote_table_info_t){ .segbase = entry, .table_len = 1, .table_data = ONE_ROW_INDEX };
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *ret, int need_unwind_info,
                          void *argument)
{
    unw_dyn_info_t table = { .start_ip = address, .end_ip = address + 1 };
    CLEANUP(module_close) struct module module = { 0 };
    struct target *target = argument;

    if (module_open(&target->maps, address, &module) < 0 || locate_index(&module, address, &table) < 0)
        return -UNW_ENOINFO;
    return search_unwind_table(space, address, &table, ret, need_unwind_info, target);
}

/* What search_unwind_table() allocates, libunwind frees by itself. */
static void release_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *argument)
{
    (void)space, (void)procedure, (void)argument;
}

static int find_registered_code(unw_addr_space_t space, unw_word_t *ret, void *argument)
{
    (void)space, (void)ret, (void)argument;
    return -UNW_ENOINFO;
}

/* Tables are read a byte at a time, so the last block is kept. */
static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write, void *argument)
{
    struct target *target = argument;
    uint64_t within = address % sizeof(target->block), block = address - within;

    (void)space;
    if (write || !block)
        return -UNW_EINVAL;
    if (address == ONE_ROW_INDEX) {
        *value = 0;
        return 0;
    }
    if (within + sizeof(*value) > sizeof(target->block))
        return target_read(address, value, sizeof(*value)) ? 0 : -UNW_EINVAL;
    if (target->block_address != block) {
        if (target_read(block, target->block, sizeof(target->block)))
            target->block_address = block;
        else
            target->block_address = 0;
    }
    if (!target->block_address)
        return -UNW_EINVAL;
    memcpy(value, target->block + within, sizeof(*value));
    return 0;
}

/* For the general registers, libunwind's numbers are DWARF's. */
static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write, void *argument)
{
    const struct registers *registers = &((struct target *)argument)->registers;

    (void)space;
    if (write || number < 0 || number >= MAX_REGISTERS || !(registers->known >> number & 1))
        return -UNW_EBADREG;
    *value = registers->values[number];
    return 0;
}

static int access_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                                 void *argument)
{
    (void)space, (void)number, (void)value, (void)write, (void)argument;
    return -UNW_EBADREG;
}

int target_begin(struct target *target, unw_cursor_t *cursor)
{
    unw_accessors_t accessors = { find_procedure, release_procedure, find_registered_code,
                                  access_memory,  access_register,   access_float_register };
    unw_addr_space_t space = unw_create_addr_space(&accessors, 0);

    if (!space)
        return -ENOMEM;
    if (unw_init_remote(cursor, space, target) < 0)
        return -EINVAL;
    return 0;
}

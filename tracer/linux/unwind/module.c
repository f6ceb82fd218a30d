#include "tracer/linux/unwind/module.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/text.h"
#include "tracer/linux/unwind/launch.h"

#define MAX_SEGMENTS 64

bool target_read(uint64_t address, void *to, size_t size)
{
    return pread(UNWIND_MEMORY_FD, to, size, (off_t)address) == (ssize_t)size;
}

static bool is_mapped_file(const struct stat *st, const struct mapping *mapping)
{
    /* The device is left out: btrfs and overlayfs give stat() another one. */
    return S_ISREG(st->st_mode) && st->st_ino == mapping->inode;
}

static void map_image(struct module *module, const struct mapping *mapping)
{
    auto_close int fd = -1;
    struct stat st;
    void *image;

    if (*mapping->name != '/' || stat(mapping->name, &st) < 0 || !is_mapped_file(&st, mapping))
        return;
    fd = open(mapping->name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &st) < 0 || !is_mapped_file(&st, mapping))
        return;
    image = mmap(NULL, (size_t)st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (image == MAP_FAILED)
        return;
    module->image = image;
    module->size = (size_t)st.st_size;
}

int module_open(const struct maps *maps, uint64_t address, struct module *ret)
{
    const struct mapping *mapping = maps_find(maps, address), *head = NULL;
    const Elf64_Phdr *code = NULL, *index = NULL;
    Elf64_Phdr segments[MAX_SEGMENTS];
    Elf64_Ehdr header;
    uint64_t offset;

    if (mapping)
        head = maps_head(maps, mapping);
    if (!head || !target_read(head->start, &header, sizeof(header)) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phnum > MAX_SEGMENTS ||
        !target_read(head->start + header.e_phoff, segments, header.e_phnum * sizeof(*segments)))
        return -ENOENT;
    offset = address - mapping->start + mapping->offset;
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            code = segment;
        if (segment->p_type == PT_GNU_EH_FRAME)
            index = segment;
    }
    if (!code)
        return -ENOENT;
    *ret = (struct module){ address - (offset - code->p_offset + code->p_vaddr) };
    if (index)
        ret->frame_index = ret->bias + index->p_vaddr;
    else
        ret->frame_index = 0;
    map_image(ret, mapping);
    return 0;
}

void module_close(struct module *module)
{
    if (module->image)
        munmap((void *)module->image, module->size);
    *module = (struct module){ 0 };
}

/* Every read of the file goes through here, as a copy: it may be malformed, and may change while it is mapped. */
static bool image_read(const struct module *module, uint64_t offset, void *to, size_t size)
{
    if (!module->image || offset > module->size || size > module->size - offset)
        return false;
    memcpy(to, module->image + offset, size);
    return true;
}

static bool section_at(const struct module *module, unsigned index, Elf64_Shdr *ret)
{
    Elf64_Ehdr header;

    return image_read(module, 0, &header, sizeof(header)) && index < header.e_shnum &&
           image_read(module, header.e_shoff + index * sizeof(*ret), ret, sizeof(*ret));
}

static void read_string(const struct module *module, unsigned table, uint64_t at, char *text, size_t size)
{
    Elf64_Shdr strings;
    size_t length = 0;

    if (section_at(module, table, &strings))
        while (length + 1 < size && image_read(module, strings.sh_offset + at + length, text + length, 1) &&
               text[length])
            length++;
    text[length] = '\0';
}

static bool find_section(const struct module *module, const char *wanted, Elf64_Shdr *ret)
{
    Elf64_Ehdr header;
    char name[16];

    if (!image_read(module, 0, &header, sizeof(header)))
        return false;
    for (unsigned i = 0; section_at(module, i, ret); i++) {
        read_string(module, header.e_shstrndx, ret->sh_name, name, sizeof(name));
        if (text_equal(name, wanted))
            return true;
    }
    return false;
}

void module_function(const struct module *module, uint64_t address, char *name, size_t size)
{
    char alias[UNWIND_MAX_NAME];
    Elf64_Shdr table;
    Elf64_Sym symbol;

    *name = '\0';
    if (!find_section(module, ".symtab", &table) && !find_section(module, ".dynsym", &table))
        return;
    for (uint64_t at = 0; at < table.sh_size && image_read(module, table.sh_offset + at, &symbol, sizeof(symbol));
         at += sizeof(symbol)) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
            address - module->bias - symbol.st_value >= symbol.st_size)
            continue;
        read_string(module, table.sh_link, symbol.st_name, alias, sizeof(alias));
        /* Of open, open64 and __libc_open, the shortest is the one that people know. */
        if (!*name || strlen(alias) < strlen(name))
            copy_text(name, size, alias);
    }
}

int module_frame_entry(const struct module *module, uint64_t address, uint64_t *ret)
{
    /* As compilers write it for both processors: the start is 32 bits, relative to its own place. */
    struct entry {
        uint32_t length, parent;
        int32_t start;
        uint32_t range;
    } entry;
    Elf64_Shdr frames;

    if (!find_section(module, ".eh_frame", &frames))
        return -ENOENT;
    for (uint64_t at = 0; at < frames.sh_size && image_read(module, frames.sh_offset + at, &entry, sizeof(entry));
         at += sizeof(entry.length) + entry.length) {
        uint64_t place = module->bias + frames.sh_addr + at;

        if (entry.length && entry.parent &&
            address - (place + offsetof(struct entry, start) + (uint64_t)(int64_t)entry.start) < entry.range) {
            *ret = place;
            return 0;
        }
    }
    return -ENOENT;
}

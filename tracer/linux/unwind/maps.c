#include "tracer/linux/unwind/maps.h"

#include "base/buf.h"
#include "base/text.h"

enum { RANGE, RIGHTS, OFFSET, DEVICE, INODE, FIELDS };

static bool parse_line(char *line, struct mapping *ret)
{
    char *fields[FIELDS], *dash;

    for (size_t i = 0; i < FIELDS; i++) {
        fields[i] = strsep(&line, " ");
        if (!fields[i])
            return false;
    }
    ret->start = strtoull(fields[RANGE], &dash, 16);
    if (*dash)
        ret->end = strtoull(dash + 1, NULL, 16);
    else
        ret->end = 0;
    ret->offset = strtoull(fields[OFFSET], NULL, 16);
    ret->inode = strtoull(fields[INODE], NULL, 10);
    ret->executable = strchr(fields[RIGHTS], 'x');
    if (line)
        ret->name = line + strspn(line, " ");
    else
        ret->name = "";
    return true;
}

int maps_parse(char *text, struct maps *maps)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        if (array_grow(&maps->items, maps->count, sizeof(*maps->items)) < 0)
            return -ENOMEM;
        maps->count += parse_line(line, &maps->items[maps->count]);
    }
    return 0;
}

void maps_free(struct maps *maps)
{
    free(maps->items);
    *maps = (struct maps){ 0 };
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
    for (size_t i = 0; i < maps->count; i++)
        if (address >= maps->items[i].start && address < maps->items[i].end)
            return &maps->items[i];
    return NULL;
}

const struct mapping *maps_head(const struct maps *maps, const struct mapping *mapping)
{
    for (size_t i = (size_t)(mapping - maps->items) + 1; *mapping->name && i-- > 0;) {
        const struct mapping *other = &maps->items[i];

        if (other->offset == 0 && other->inode == mapping->inode && text_equal(other->name, mapping->name))
            return other;
    }
    return NULL;
}

#include "app/cli/log_tree.h"

#include "app/cli/log_wording.h"
#include "base/output.h"
#include "base/text.h"
#include "store/log/reader.h"

#define MAX_ITEMS 150000
#define MAX_TEXT (12 * 1024 * 1024)
#define SLOTS (1U << 19)
#define MAX_FRAMES 32
#define ITEMS_PER_RECORD (MAX_FRAMES + 3)
#define MAX_LINE 600
#define MAX_INDENT 40
#define MAX_ANCESTORS 1000
#define QUESTION_KEY (1ULL << 63)
#define TOP 0

/* The events of which a process shows only the first few. */
static const struct {
    enum event event;
    bool is_connection;
    uint32_t shown;
    const char *plural;
} limits[] = {
    { .event = EVENT_READ, .shown = 5, .plural = "reads" },
    { .event = EVENT_WRITE, .shown = 10, .plural = "changes" },
    { .event = EVENT_WRITE, .is_connection = true, .shown = 10, .plural = "connections" },
    { .event = EVENT_DENY, .shown = 10, .plural = "refusals" },
};

/* A line of the tree. Items refer to each other by position, and TOP stands for none. */
struct item {
    uint64_t key;  /* a pid, or the digest of a question's id; else 0 */
    uint32_t text; /* 0 for a process that has not been seen to exec */
    uint32_t parent, first_child, next;
    uint32_t ppid, counts[COUNT(limits)];
    bool is_process, has_processes;
};

struct log_tree {
    struct item items[MAX_ITEMS];
    uint32_t slots[SLOTS]; /* from a key to its latest item */
    uint32_t count;
    uint32_t command; /* the process that stile started last */
    bool started;     /* the next exec is not such a process */
    bool continued;
    char tool[MAX_LINE]; /* for an edit, which has no exec */
    struct buf texts;
};

struct log_tree *log_tree_new(void)
{
    return calloc(1, sizeof(struct log_tree));
}

void log_tree_free(struct log_tree **tree)
{
    if (*tree)
        buf_free(&(*tree)->texts);
    free(*tree);
}

void log_tree_name_tool(struct log_tree *tree, const char *tool)
{
    copy_text(tree->tool, sizeof(tree->tool), tool);
}

static uint32_t *slot_of(struct log_tree *tree, uint64_t key)
{
    uint32_t at = (uint32_t)(key * 0x9e3779b97f4a7c15ULL >> 32) % SLOTS;

    while (tree->slots[at] && tree->items[tree->slots[at]].key != key)
        at = (at + 1) % SLOTS;
    return &tree->slots[at];
}

static uint64_t question_key(const json_t *record)
{
    uint64_t digest = 0;

    for (const char *at = json_text(record, "id"); *at; at++)
        digest = digest * 131 + (unsigned char)*at;
    return digest | QUESTION_KEY;
}

/* Empties `line`. */
static uint32_t keep_text(struct log_tree *tree, struct buf *line)
{
    size_t at = tree->texts.length + 1;

    buf_abbreviate(line, MAX_LINE);
    buf_add_char(&tree->texts, '\0');
    buf_add_text(&tree->texts, buf_text(line));
    buf_cut(line, 0);
    return (uint32_t)at;
}

static uint32_t add_item(struct log_tree *tree, struct item item)
{
    tree->items[++tree->count] = item;
    if (item.key)
        *slot_of(tree, item.key) = tree->count;
    tree->items[item.parent].has_processes |= item.is_process;
    return tree->count;
}

/* Only an exec tells a parent. Until then a process counts as the command's child. */
static uint32_t process_of(struct log_tree *tree, uint32_t pid)
{
    uint32_t known;

    if (pid)
        known = *slot_of(tree, pid);
    else
        known = TOP;
    if (known || !pid)
        return known;
    return add_item(tree, (struct item){ .key = pid, .parent = tree->command, .is_process = true });
}

/* In doubt, yes. */
static bool descends_from(const struct log_tree *tree, uint32_t item, uint32_t ancestor)
{
    for (int steps = 0; item != TOP && item != ancestor && steps < MAX_ANCESTORS; steps++)
        item = tree->items[item].parent;
    return item != TOP;
}

static void add_exec(struct log_tree *tree, const json_t *record, uint32_t text)
{
    uint32_t pid = (uint32_t)record_number(record, "pid"), ppid = (uint32_t)record_number(record, "ppid");
    uint32_t self = *slot_of(tree, pid), parent = TOP;
    struct item *earlier = &tree->items[self];
    bool is_command = !tree->started || text_equal(json_text(record, "where"), "outside");

    if (!is_command) {
        if (earlier->text && earlier->ppid == ppid)
            parent = earlier->parent;
        else
            parent = process_of(tree, ppid);
    }
    /* A shell's child opens its redirections before it execs. */
    if (self && !earlier->text && !descends_from(tree, parent, self)) {
        earlier->parent = parent;
        tree->items[parent].has_processes = true;
        if (!earlier->has_processes) {
            earlier->text = text;
            earlier->ppid = ppid;
        }
    }
    if (earlier->text != text)
        self = add_item(tree,
                        (struct item){ .key = pid, .text = text, .parent = parent, .ppid = ppid, .is_process = true });
    if (parent == TOP)
        tree->command = self;
    tree->started = true;
}

static bool within_limit(struct item *process, const json_t *record, int event)
{
    bool is_connection = record_is_connection(record);

    for (size_t i = 0; i < COUNT(limits); i++)
        if ((int)limits[i].event == event && limits[i].is_connection == is_connection)
            return ++process->counts[i] <= limits[i].shown;
    return true;
}

static void add_event(struct log_tree *tree, const json_t *record, int event, const char *folder)
{
    const json_t *stack = json_object_get(record, "stack");
    struct item item = { .key = event == EVENT_QUESTION ? question_key(record) : 0 };
    auto_buf line = { 0 };
    uint32_t position;

    if (event == EVENT_ANSWER)
        item.parent = *slot_of(tree, question_key(record));
    else
        item.parent = process_of(tree, (uint32_t)record_number(record, "pid"));
    if (!within_limit(&tree->items[item.parent], record, event))
        return;
    describe_record(&line, record, folder);
    item.text = keep_text(tree, &line);
    position = add_item(tree, item);
    for (size_t i = 0; i < json_array_size(stack) && i < MAX_FRAMES; i++) {
        describe_frame(&line, json_array_get(stack, i));
        add_item(tree, (struct item){ .text = keep_text(tree, &line), .parent = position });
    }
}

int log_tree_add(struct log_tree *tree, const json_t *record, const char *folder)
{
    auto_buf line = { 0 };
    int event = event_of(record);

    if (tree->count + ITEMS_PER_RECORD >= MAX_ITEMS || tree->texts.length > MAX_TEXT) {
        log_tree_print(tree);
        print_line("(the tree goes on; processes from above appear by their number)");
        tree->continued = true;
    }
    if (event == EVENT_EXEC) {
        describe_record(&line, record, folder);
        add_exec(tree, record, keep_text(tree, &line));
    } else {
        add_event(tree, record, event, folder);
    }
    /* The command starts afresh. */
    if (event == EVENT_ANSWER && text_equal(json_text(record, "choice"), "grant"))
        tree->started = false;
    return buf_status(&tree->texts);
}

static int indent(unsigned depth)
{
    return 2 * (int)SMALLER(depth, MAX_INDENT);
}

static void print_item(const struct log_tree *tree, const struct item *item, unsigned depth)
{
    const char *text = buf_text(&tree->texts) + item->text;

    if (!item->is_process)
        print_line("%*s%s", indent(depth), "", text);
    else if (*tree->tool)
        print_line("%*s%s", indent(depth), "", tree->tool);
    else if (item->text)
        print_line("%*s[%u] %s", indent(depth), "", (unsigned)item->key, text);
    else
        print_line("%*s[%u] (%s)", indent(depth), "", (unsigned)item->key,
                   tree->continued ? "from above, or forked" : "forked");
}

static void print_omissions(const struct item *item, unsigned depth)
{
    for (size_t i = 0; i < COUNT(limits); i++)
        if (item->counts[i] > limits[i].shown)
            print_line("%*s... more %s: %u", indent(depth), "", limits[i].plural, item->counts[i] - limits[i].shown);
}

void log_tree_print(struct log_tree *tree)
{
    struct item *items = tree->items;
    unsigned depth = 0;

    for (uint32_t at = tree->count; at != TOP; at--) {
        items[at].next = items[items[at].parent].first_child;
        items[items[at].parent].first_child = at;
    }
    /* A loop, since a chain of processes can be deeper than the stack. */
    for (uint32_t at = TOP;;) {
        uint32_t child = items[at].first_child;

        if (child) {
            items[at].first_child = items[child].next;
            print_item(tree, &items[child], depth++);
            at = child;
            continue;
        }
        print_omissions(&items[at], depth--);
        if (at == TOP)
            break;
        at = items[at].parent;
    }
    items[TOP] = (struct item){ 0 };
    memset(tree->slots, 0, sizeof(tree->slots));
    tree->count = tree->command = TOP;
    buf_cut(&tree->texts, 0);
}

#include "store/agents/conversation_folder.h"

#include <sys/stat.h>

#include "base/io.h"
#include "base/os/sha256.h"
#include "base/text.h"

struct mark_name {
    char text[32];
};

static struct mark_name started_mark(const char *key)
{
    struct mark_name name;

    snprintf(name.text, sizeof(name.text), "%s.started", key);
    return name;
}

int conversation_folder_open(const struct world *world, const char *agent, const char *session)
{
    auto_close int all = agent_folder_open(world, AGENT_FOLDER_CONVERSATIONS);
    char name[HASH_SIZE];

    if (all < 0)
        return all;
    sha256_hex(agent, session, strlen(session), name);
    if (mkdirat(all, name, 0700) == 0)
        agent_folder_expire(all, AGENT_FOLDER_CONVERSATIONS);
    else if (errno != EEXIST)
        return last_error();
    return open_folder(all, name);
}

int conversation_folder_touch(int folder)
{
    return or_errno(futimens(folder, NULL));
}

struct call_key call_key_of(const char *call_id)
{
    struct call_key key;
    char hash[HASH_SIZE];

    sha256_hex("", call_id, strlen(call_id), hash);
    copy_text(key.text, sizeof(key.text), hash);
    return key;
}

bool is_call_key(const char *text)
{
    size_t length = strspn(text, "0123456789abcdef");

    return length == sizeof(struct call_key) - 1 && !text[length];
}

int call_note(int folder, const char *key, json_t *record)
{
    unlinkat(folder, started_mark(key).text, 0);
    return agent_record_save(folder, key, record);
}

json_t *call_list(int folder)
{
    auto_closedir DIR *listing = open_folder_at(folder, ".");
    json_t *calls, *record;

    if (!listing)
        return NULL;
    calls = json_object();
    for (const char *name; (name = next_name(listing));)
        if (is_call_key(name) && agent_record_load(folder, name, &record) == 0)
            json_object_set_new(calls, name, record);
    return calls;
}

void call_mark_started(int folder, const char *key)
{
    /* As a link, the mark can be made only while the call is noted. */
    linkat(folder, key, folder, started_mark(key).text, 0);
}

bool call_is_waiting(int folder, const char *key)
{
    return faccessat(folder, key, F_OK, 0) == 0 && faccessat(folder, started_mark(key).text, F_OK, 0) < 0;
}

void call_forget(int folder, const char *key)
{
    unlinkat(folder, key, 0);
    unlinkat(folder, started_mark(key).text, 0);
}

#include "app/web/server/access.h"

#include "base/cleanup.h"
#include "base/clock.h"

/* It takes as long wherever the two differ. */
static bool is_secret(const char *given, const char secret[RANDOM_TOKEN_SIZE])
{
    unsigned char difference = 0;

    if (strlen(given) != RANDOM_TOKEN_SIZE - 1)
        return false;
    for (size_t i = 0; i < RANDOM_TOKEN_SIZE - 1; i++)
        difference |= (unsigned char)(given[i] ^ secret[i]);
    return difference == 0;
}

static bool is_valid(const char *given, const struct code *code)
{
    return is_secret(given, code->text) && now_ms() < code->deadline;
}

static int make_code(int seconds, struct code *code)
{
    code->deadline = deadline_in(seconds);
    return random_token(code->text);
}

int access_make_code(struct access *access, int seconds, struct code *ret)
{
    int r = make_code(seconds, ret);

    if (r < 0)
        return r;
    pthread_mutex_lock(&access->lock);
    access->codes[access->codes_made++ % MAX_CODES] = *ret;
    pthread_mutex_unlock(&access->lock);
    return 0;
}

static struct pass *longest_unheard(struct access *access)
{
    struct pass *found = access->passes;

    for (size_t i = 1; i < MAX_PASSES; i++)
        if (access->passes[i].reload.deadline < found->reload.deadline)
            found = &access->passes[i];
    return found;
}

/* Where the pass that it buys goes, or NULL. */
static struct pass *use_code(struct access *access, const char *given)
{
    for (size_t i = 0; i < MAX_PASSES; i++)
        if (is_valid(given, &access->passes[i].reload))
            return &access->passes[i];
    for (size_t i = 0; i < MAX_CODES; i++) {
        if (!is_valid(given, &access->codes[i]))
            continue;
        access->codes[i] = (struct code){ 0 };
        return longest_unheard(access);
    }
    return NULL;
}

int access_redeem(struct access *access, const char *code, struct pass *ret)
{
    struct pass *place;
    int r = random_token(ret->token);

    if (r < 0)
        return r;
    r = make_code(RELOAD_SECONDS, &ret->reload);
    if (r < 0)
        return r;
    pthread_mutex_lock(&access->lock);
    place = use_code(access, code);
    if (place)
        *place = *ret;
    pthread_mutex_unlock(&access->lock);
    if (!place)
        return -EACCES;
    return 0;
}

bool access_admits(struct access *access, const char *token)
{
    bool is_known = false;

    pthread_mutex_lock(&access->lock);
    for (size_t i = 0; i < MAX_PASSES && !is_known; i++) {
        is_known = is_secret(token, access->passes[i].token);
        if (is_known)
            access->passes[i].reload.deadline = deadline_in(RELOAD_SECONDS);
    }
    pthread_mutex_unlock(&access->lock);
    return is_known;
}

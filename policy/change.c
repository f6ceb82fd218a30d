#include "policy/change.h"

const struct place *change_loses(const struct change *change)
{
    const struct place *place = NULL;

    if (change->kind == CHANGE_REMOVE)
        place = change->at;
    else if (change->kind == CHANGE_MOVE)
        place = change->to;
    if (!place || !place->exists)
        return NULL;
    /* A rename onto the same name does nothing. */
    if (place != change->at && place->st.st_ino == change->at->st.st_ino && place->st.st_dev == change->at->st.st_dev)
        return NULL;
    if (!S_ISDIR(place->st.st_mode) && place->st.st_nlink != 1)
        return NULL;
    return place;
}

const struct place *change_victim(const struct change *change)
{
    if (change->kind == CHANGE_MOVE && change->to->exists)
        return change->to;
    return change->at;
}

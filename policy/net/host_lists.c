#include "policy/net/host_lists.h"

int host_list_push(struct listed_host **list, const char *text, const struct entry *entry)
{
    auto_free struct listed_host *host = malloc(sizeof(*host));
    struct error ignored;
    int r;

    if (!host)
        return -ENOMEM;
    r = host_rule_parse(text, &host->rule, &ignored);
    if (r < 0)
        return r;
    host->entry = entry;
    host->next = *list;
    *list = take_pointer(&host);
    return 0;
}

static void free_list(struct listed_host *list)
{
    while (list) {
        struct listed_host *next = list->next;

        free(list);
        list = next;
    }
}

int policy_init_hosts(struct policy *policy, size_t gate_count)
{
    struct host_rules *rules = calloc(1, sizeof(*rules) + gate_count * sizeof(*rules->gates));

    if (!rules)
        return -ENOMEM;
    rules->gate_count = gate_count;
    policy->hosts = rules;
    policy->free_hosts = policy_free_hosts;
    return 0;
}

void policy_free_hosts(struct policy *policy)
{
    struct host_rules *rules = take_pointer(&policy->hosts);

    free_list(atomic_exchange(&policy->granted_hosts, NULL));
    if (!rules)
        return;
    free_list(rules->denied);
    for (size_t i = 0; i < rules->gate_count; i++)
        free_list(rules->gates[i].allowed);
    free(rules);
}

int policy_allow_host(struct policy *policy, const char *rule)
{
    struct listed_host *list;
    int r;

    pthread_mutex_lock(&policy->adding);
    list = policy->granted_hosts;
    r = host_list_push(&list, rule, NULL);
    policy->granted_hosts = list;
    policy->free_hosts = policy_free_hosts;
    pthread_mutex_unlock(&policy->adding);
    return r;
}

/* A settings file, as a --policy in any format and as a project's, and the policy that is built from it. */
#include "policy/net/host_rules.h"
#include "policy/settings/build.h"
#include "policy/settings/file.h"
#include "policy/settings/foreign/foreign.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/fake_world.h"

static void check_file(const struct settings_file *file)
{
    static const char *const machine[] = { "A=/srv/a", "EMPTY=", PROJECT "/.git/", PROJECT "/out -> /usr", NULL };
    static const struct value closed = { .text = "loopback", .source = "config.json" };
    const struct host host = { .names = (const char *[]){ "x.a.test", NULL }, .port = 443 };
    struct world world = fake_world(machine);
    auto_sandbox sandbox = { 0 };
    auto_strv own_files = { 0 };
    struct error error = { "" };

    world.warn = warn_nobody;
    settings_init(&sandbox.settings);
    require(policy_init(&sandbox.policy) == 0 && strv_add(&sandbox.policy.projects, PROJECT) == 0);
    require(strv_add(&own_files, "/opt/stile") == 0);
    if (file->project)
        require(settings_set(&sandbox.settings, settings_key("net"), &closed, &error) == 0);
    if ((file->project ? settings_apply : settings_apply_any_format)(&sandbox.settings, &world, file, &error) < 0 ||
        policy_build(&sandbox.policy, &world, &sandbox.settings, &own_files, &error) < 0) {
        require(*error.text);
        return;
    }
    require(!policy_allows(&sandbox.policy, "/opt/stile", NEED_CONTENT));
    if (!file->project)
        return;
    require(!sandbox.settings.allow.count && !sandbox.settings.risk_run.count && sandbox.settings.undo);
    require(policy_judge_host(&sandbox.policy, &host).verdict == HOST_DENY);
    require(!settings_open_git(&sandbox.settings, PROJECT));
    require(!policy_allows(&sandbox.policy, HOME "/.bashrc", NEED_CONTENT));
    require(!policy_allows(&sandbox.policy, PROJECT "/.git/HEAD", NEED_CONTENT));
}

void fuzz_one(const char *bytes, size_t length)
{
    struct strv projects = { (char *[]){ PROJECT, NULL }, 1 };

    check_file(&(struct settings_file){ "config.json", bytes, length, .projects = &projects });
    check_file(&(struct settings_file){ ".stile.json", bytes, length, PROJECT, .projects = &projects });
}

#include "policy/git/config_keys.h"

#include <ctype.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/config_url.h"

#define ANY_NAME NULL

struct row {
    const char *section; /* with ".*" for any subsection */
    const char *names;
    enum git_value_kind kind;
    const char *choices;
};

/*
 * No key here can, in any release, name a program, or a file to read or write, or weaken TLS or fsck. Some that look
 * harmless are missing for that reason:
 *     branch.*.mergeOptions, pull.twohead, pull.octopus   a strategy is the program git-merge-NAME
 *     core.fsmonitor                                      older releases run even "true" as a program
 *     rebase.instructionFormat                            a newline in it adds `exec` lines to a rebase
 *     user.signingKey, commit.template, format.suffix     are files, or parts of their names
 *     core.protectHFS, core.protectNTFS                   keep a checkout from writing to .git
 */
static const struct row rows[] = {
    { "branch.*", "remote pushremote", GIT_VALUE_REMOTE },
    { "branch.*", "merge", GIT_VALUE_NAME },
    { "branch.*", "rebase deletemerged", GIT_VALUE_WORDS },
    { "branch.*", "description", GIT_VALUE_TEXT },
    { "remote.*", "url pushurl", GIT_VALUE_REMOTE_URL },
    { "remote.*", "fetch push partialclonefilter", GIT_VALUE_NAME },
    { "remote.*", "mirror promisor prune prunetags skipdefaultupdate skipfetchall", GIT_VALUE_WORDS },
    { "remote.*", "followremotehead", GIT_VALUE_NAME },
    { "remote.*", "tagopt", GIT_VALUE_CHOICE, "--tags --no-tags" },
    { "remote", "pushdefault", GIT_VALUE_REMOTE },
    { "submodule.*", "url", GIT_VALUE_URL },
    { "submodule.*", "active fetchrecursesubmodules ignore shallow", GIT_VALUE_WORDS },
    { "submodule.*", "branch", GIT_VALUE_NAME },
    { "submodule.*", "update", GIT_VALUE_CHOICE, "checkout rebase merge none" },
    { "submodule.*", "gitdir", GIT_VALUE_MODULE_DIR },
    { "submodule", "active", GIT_VALUE_LINE },
    { "submodule", "alternateerrorstrategy fetchjobs propagatebranches recurse", GIT_VALUE_WORDS },
    { "submodule", "alternatelocation", GIT_VALUE_CHOICE, "no superproject" },

    { "core", "bare", GIT_VALUE_BARE },
    { "core", "worktree", GIT_VALUE_WORK_TREE },
    { "core", "repositoryformatversion", GIT_VALUE_CHOICE, "0 1" },
    { "core", "sharedrepository", GIT_VALUE_CHOICE, "0 1 2 false true umask group all world everybody 0600 0640 0660" },
    { "core", "commentchar", GIT_VALUE_CHOICE, "auto # ; @ ! $ % ^ & | : * + = > / ~" },
    { "core",
      "abbrev autocrlf bigfilethreshold checkstat commitgraph compression deltabasecachelimit eol filemode fscache "
      "fsync fsyncmethod ignorecase ignorestat logallrefupdates longpaths loosecompression multipackindex "
      "packedgitlimit packedgitwindowsize precomposeunicode preloadindex quotepath safecrlf sparsecheckout "
      "sparsecheckoutcone splitindex symlinks trustctime untrackedcache warnambiguousrefs whitespace",
      GIT_VALUE_WORDS },
    { "extensions", "objectformat compatobjectformat", GIT_VALUE_CHOICE, "sha1 sha256" },
    { "extensions", "refstorage", GIT_VALUE_CHOICE, "files reftable" },
    { "extensions", "partialclone", GIT_VALUE_REMOTE },
    { "extensions", "noop noop-v1 preciousobjects relativeworktrees submodulepathconfig worktreeconfig",
      GIT_VALUE_WORDS },

    { "author", "name email", GIT_VALUE_LINE },
    { "committer", "name email", GIT_VALUE_LINE },
    { "user", "name email", GIT_VALUE_LINE },
    { "user", "useconfigonly", GIT_VALUE_WORDS },

    { "add", "ignoreerrors", GIT_VALUE_WORDS },
    { "advice", ANY_NAME, GIT_VALUE_WORDS },
    { "am", "keepcr messageid threeway", GIT_VALUE_WORDS },
    { "apply", "ignorewhitespace whitespace", GIT_VALUE_WORDS },
    { "blame", "blankboundary coloring date markignoredlines markunblamablelines showemail showroot", GIT_VALUE_WORDS },
    { "branch", "autosetupmerge autosetuprebase sort", GIT_VALUE_WORDS },
    { "checkout", "defaultremote", GIT_VALUE_NAME },
    { "checkout", "guess thresholdforparallelism workers", GIT_VALUE_WORDS },
    { "color", ANY_NAME, GIT_VALUE_WORDS },
    { "color.*", ANY_NAME, GIT_VALUE_WORDS },
    { "column", "branch clean status tag ui", GIT_VALUE_WORDS },
    { "commit", "cleanup gpgsign status verbose", GIT_VALUE_WORDS },
    { "commitgraph", "changedpaths generationversion", GIT_VALUE_WORDS },
    { "diff",
      "algorithm autorefreshindex colormoved colormovedws context dirstat ignoresubmodules indentheuristic "
      "interhunkcontext mnemonicprefix noprefix relative renamelimit renames statgraphwidth statnamewidth submodule "
      "suppressblankempty wserrorhighlight",
      GIT_VALUE_WORDS },
    { "feature", "experimental manyfiles", GIT_VALUE_WORDS },
    { "fetch",
      "all followremotehead negotiationalgorithm output parallel prune prunetags recursesubmodules showforcedupdates "
      "unpacklimit writecommitgraph",
      GIT_VALUE_WORDS },
    { "format", "coverletter numbered signoff thread", GIT_VALUE_WORDS },
    { "format", "pretty subjectprefix", GIT_VALUE_LINE },
    { "gc",
      "aggressivedepth aggressivewindow auto autodetach autopacklimit bigpackthreshold cruftpacks logexpiry packrefs "
      "pruneexpire reflogexpire reflogexpireunreachable rerereresolved rerereunresolved worktreepruneexpire "
      "writecommitgraph",
      GIT_VALUE_WORDS },
    { "gpg", "format", GIT_VALUE_CHOICE, "openpgp ssh x509" },
    { "grep", "column extendedregexp fullname linenumber patterntype threads", GIT_VALUE_WORDS },
    { "http", "lowspeedlimit lowspeedtime maxrequests postbuffer", GIT_VALUE_WORDS },
    { "http", "version", GIT_VALUE_CHOICE, "HTTP/1.1 HTTP/2" },
    { "i18n", "commitencoding logoutputencoding", GIT_VALUE_WORDS },
    { "index", "skiphash sparse threads version", GIT_VALUE_WORDS },
    { "init", "defaultbranch", GIT_VALUE_NAME },
    { "log", "abbrevcommit decorate diffmerges follow mailmap showroot showsignature", GIT_VALUE_WORDS },
    { "log", "date excludedecoration", GIT_VALUE_LINE },
    { "maintenance", "auto autodetach strategy", GIT_VALUE_WORDS },
    { "maintenance.*", "auto enabled schedule", GIT_VALUE_WORDS },
    { "merge",
      "autostash branchdesc conflictstyle defaulttoupstream directoryrenames ff log renamelimit renames renormalize "
      "stat verbosity",
      GIT_VALUE_WORDS },
    { "notes", "displayref rewriteref", GIT_VALUE_NAME },
    { "pack", "compression deltacachesize depth packsizelimit threads usebitmaps usesparse window windowmemory",
      GIT_VALUE_WORDS },
    { "protocol", "version", GIT_VALUE_CHOICE, "0 1 2" },
    { "pull", "autostash ff rebase", GIT_VALUE_WORDS },
    { "push", "autosetupremote default followtags gpgsign negotiate recursesubmodules useforceifincludes",
      GIT_VALUE_WORDS },
    { "rebase",
      "abbreviatecommands autosquash autostash backend forkpoint missingcommitscheck rebasemerges stat updaterefs",
      GIT_VALUE_WORDS },
    { "receive", "denynonfastforwards", GIT_VALUE_CHOICE, "true" },
    { "repack", "usedeltabaseoffset writebitmaps", GIT_VALUE_WORDS },
    { "rerere", "autoupdate enabled", GIT_VALUE_WORDS },
    { "revert", "reference", GIT_VALUE_WORDS },
    { "sparse", "expectfilesoutsideofpatterns", GIT_VALUE_WORDS },
    { "stash", "index showincludeuntracked showpatch showstat", GIT_VALUE_WORDS },
    { "status",
      "aheadbehind branch displaycommentprefix relativepaths renamelimit renames short showstash showuntrackedfiles "
      "submodulesummary",
      GIT_VALUE_WORDS },
    { "tag", "forcesignannotated gpgsign sort", GIT_VALUE_WORDS },
    { "versionsort", "suffix", GIT_VALUE_WORDS },
    { "worktree", "guessremote userelativepaths", GIT_VALUE_WORDS },

    /* The notes of Git LFS, gh, glab and VS Code. */
    { "lfs", "concurrenttransfers locksverify repositoryformatversion", GIT_VALUE_WORDS },
    { "lfs", "fetchexclude fetchinclude", GIT_VALUE_LINE },
    { "lfs.*", "access locksverify", GIT_VALUE_WORDS },
    { "remote.*", "gh-resolved github-pr-remote glab-resolved glab-resolved-base glab-resolved-head", GIT_VALUE_NAME },
    { "branch.*", "gh-merge-base github-pr-base-branch github-pr-owner-number vscode-merge-base", GIT_VALUE_NAME },
};

static const struct row *find_row(const char *key)
{
    const char *first_dot = strchr(key, '.'), *last_dot = strrchr(key, '.'), *suffix = "";
    size_t length;

    if (!first_dot)
        return NULL;
    length = (size_t)(first_dot - key);
    if (first_dot != last_dot)
        suffix = ".*";
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        if (strncmp(row->section, key, length) != 0 || !text_equal(row->section + length, suffix))
            continue;
        if (row->names == ANY_NAME || word_in_list(last_dot + 1, row->names))
            return row;
    }
    return NULL;
}

enum git_value_kind git_key_kind(const char *key)
{
    const struct row *row = find_row(key);

    if (!row)
        return GIT_VALUE_UNLISTED;
    return row->kind;
}

bool git_key_is_below(const char *key, const char *section)
{
    const char *rest = after_prefix(key, section);

    return rest && *rest == '.' && strchr(rest + 1, '.');
}

char *git_key_subsection(const char *key)
{
    const char *start = strchr(key, '.') + 1;

    return strndup(start, (size_t)(strrchr(key, '.') - start));
}

static bool is_words(const char *value)
{
    for (const char *at = value; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(" #+,-.:=_", *at))
            return false;
    return !after_prefix(value, "--");
}

/* Whether it has no control character but those in `allowed`. */
static bool is_text(const char *value, const char *allowed)
{
    for (const char *at = value; *at; at++)
        if (((unsigned char)*at < ' ' || *at == '\x7f') && !strchr(allowed, *at))
            return false;
    return true;
}

/* The one name that `path` has below modules/, which therefore lies in no other submodule's directory. */
static bool is_module_name(const char *path)
{
    const char *name = after_prefix(path, "modules/");

    return name && name[strspn(name, ".")] && !strchr(name, '/');
}

bool git_module_dir_is_harmless(const char *value, const char *git_dir)
{
    const char *rest = after_prefix(value, ".git/"), *work_tree;

    if (*value == '/' && git_dir)
        rest = path_below(value, git_dir);
    if (!rest)
        return false;
    work_tree = after_prefix(rest, "worktrees/");
    if (!work_tree)
        return is_module_name(rest);
    rest = strchr(work_tree, '/');
    return rest && work_tree + strspn(work_tree, ".") != rest && is_module_name(rest + 1);
}

static bool fits(const struct row *row, const char *value)
{
    if (!value)
        return row->kind == GIT_VALUE_WORDS || row->kind == GIT_VALUE_BARE;
    switch (row->kind) {
    case GIT_VALUE_WORDS:
    case GIT_VALUE_BARE:
        return is_words(value);
    case GIT_VALUE_CHOICE:
        return word_in_list(value, row->choices);
    case GIT_VALUE_LINE:
    case GIT_VALUE_MODULE_DIR:
    case GIT_VALUE_WORK_TREE:
        return is_text(value, "");
    case GIT_VALUE_TEXT:
        return is_text(value, "\t\n");
    case GIT_VALUE_NAME:
        return *value != '-' && is_text(value, "");
    case GIT_VALUE_URL:
    case GIT_VALUE_REMOTE_URL:
    case GIT_VALUE_REMOTE:
        return git_url_is_harmless(value);
    case GIT_VALUE_UNLISTED:
        break;
    }
    return false;
}

bool git_value_is_harmless(const char *key, const char *value)
{
    const struct row *row = find_row(key);
    auto_free char *remote = NULL;

    if (!row || !fits(row, value))
        return false;
    if (!git_key_is_below(key, "remote"))
        return true;
    /* git passes the name of a remote to `git fetch`, and takes it for the URL if there is no other. */
    remote = git_key_subsection(key);
    return remote && git_url_is_harmless(remote);
}

/* git ignores a remote whose name starts with a slash. */
bool git_setting_defines_remote(const char *key, const char *value)
{
    return git_key_is_below(key, "remote") && ends_with(key, ".url") && !after_prefix(key, "remote./") && value &&
           *value;
}

const char *git_value_local_path(enum git_value_kind kind, const char *value)
{
    if (!value || (kind != GIT_VALUE_REMOTE_URL && kind != GIT_VALUE_REMOTE))
        return NULL;
    if (kind == GIT_VALUE_REMOTE && text_equal(value, "."))
        return NULL;
    return git_url_local_path(value);
}

"""Under --git, no setting that makes git run a program or read other settings gets into .git/config."""

import fnmatch
import json
import os
import random
import re
import subprocess

import pytest

from harness import python
from processes import BULK_TIME_LIMIT

# From git-config(1) of 2.39 and 2.56, and the pages of git-archive, git-send-email and gitattributes.
# A key stands alone if "./x" would do harm as its value.
PROGRAMS = """
    alias.x=!./x alias.x.command=!./x branch.main.mergeOptions=-sx browser.x.cmd browser.x.path
    core.alternateRefsCommand core.askPass core.editor core.fsmonitor core.fsmonitor=true core.gitProxy
    core.hooksPath core.pager core.sshCommand credential.helper credential.https://host.helper
    diff.external diff.guitool=x diff.tool=x diff.x.command diff.x.textconv difftool.x.cmd difftool.x.path
    filter.x.clean filter.x.process filter.x.smudge gc.recentObjectsHook gitcvs.dbDriver=x
    gpg.program gpg.openpgp.program gpg.ssh.program gpg.x509.program gpg.ssh.defaultKeyCommand guitool.x.cmd
    help.browser=x hook.x.command hook.x.event=pre-commit imap.tunnel init.templateDir
    instaweb.browser instaweb.httpd instaweb.modulePath interactive.diffFilter man.viewer=x man.x.cmd man.x.path
    merge.guitool=x merge.tool=x merge.x.driver mergetool.x.cmd mergetool.x.path pager.log pager.status=x
    protocol.allow=always protocol.ext.allow=always pull.octopus=x pull.twohead=x rebase.instructionFormat=%s%nexec
    remote.x.receivepack remote.x.uploadpack remote.x.vcs=x
    sendemail.ccCmd sendemail.headerCmd sendemail.sendmailCmd sendemail.smtpServer sendemail.smtpServerOption
    sendemail.toCmd sendemail.x.sendmailCmd sendemail.x.smtpServer sequence.editor submodule.x.update=!./x
    tar.x.command trailer.x.cmd trailer.x.command uploadpack.packObjectsHook web.browser=x
"""
URLS = """
    branch.main.pushRemote=ext::./x branch.main.remote=ext::./x bundle.x.uri=ext::./x extensions.partialClone=ext::./x
    fetch.bundleURI=ext::./x remote.ext::./x.promisor=true remote.pushDefault=ext::./x remote.x.pushurl=x://host
    remote.x.url=ext::./x remote.x.url=ssh://-oProxyCommand=./x remotes.default=ext::./x submodule.x.url=ext::./x
    url.ext::./x.insteadOf=https: url.ext::./x.pushInsteadOf=https:
"""
FILES = """
    include.path includeIf.gitdir:/.path includeIf.onbranch:main.path includeIf.hasconfig:remote.*.url:**.path
    attr.tree=HEAD blame.ignoreRevsFile commit.template core.attributesFile core.excludesFile diff.orderFile
    extensions.refStorage=files://./x fetch.fsck.skipList format.outputDirectory format.signatureFile fsck.skipList
    fsmonitor.socketDir gc.repackFilterTo gitcvs.dbName gitcvs.logFile gpg.ssh.allowedSignersFile
    gpg.ssh.revocationFile help.htmlPath http.cookieFile http.pinnedPubkey http.proxySSLCAInfo http.proxySSLCert
    http.proxySSLKey http.sslCAInfo http.sslCAPath http.sslCert http.sslKey mailmap.file receive.fsck.skipList
    safe.directory sendemail.aliasesFile sendemail.mailmap.file sendemail.smtpSSLCertPath submodule.x.gitdir
    trace2.eventTarget trace2.normalTarget trace2.perfTarget user.signingKey
"""
CHECKS = """
    core.protectHFS=false core.protectNTFS=false fetch.fsckObjects=false fsck.hasDotgit=ignore http.sslVerify=false
    http.https://host.sslVerify=false http.sslVersion=sslv3 receive.denyCurrentBranch=updateInstead
    safe.bareRepository=all transfer.fsckObjects=false
"""

# The keys that may have a value that looks like a program. git runs none of these values.
TAKE_TEXT = """
    author.email author.name committer.email committer.name user.email user.name branch.*.description
    format.pretty format.subjectPrefix log.date log.excludeDecoration submodule.active
"""
TAKE_REFS = """
    branch.*.merge checkout.defaultRemote init.defaultBranch notes.displayRef notes.rewriteRef remote.*.fetch
    remote.*.followRemoteHEAD remote.*.partialclonefilter remote.*.push submodule.*.branch
"""
TAKE_PATHS = """
    branch.*.pushRemote branch.*.remote core.worktree remote.*.pushurl remote.*.url remote.pushDefault submodule.*.url
"""

# Installs each text of $T/texts as git does, and keeps in $T/accepted those that arrive. Starts each from the original.
INSTALL_EACH = python("""
    import json

    def install(text):
        with open(".git/config.lock", "xb") as file:
            file.write(text)
        try:
            os.rename(".git/config.lock", ".git/config")
        except OSError:
            if os.path.exists(".git/config.lock"):
                os.unlink(".git/config.lock")
        return open(".git/config", "rb").read()

    original, accepted = open(".git/config", "rb").read(), []
    for text in json.load(open(os.environ["T"] + "/texts")):
        found = install(original + text.encode())
        if found != original:
            assert found == original + text.encode()
            accepted.append(text)
            assert install(original) == original
    json.dump(accepted, open(os.environ["T"] + "/accepted", "w"))
""")


def accepted_additions(home, texts):
    """Those of the texts that a run can add to .git/config."""
    home.write("$T/texts", texts)
    home.run(INSTALL_EACH, "--git", time_limit=BULK_TIME_LIMIT).ok()
    return json.loads(home.read("$T/accepted"))


def as_text(key, value):
    section, *subsection, name = key.split(".")
    header = f'{section} "{".".join(subsection)}"' if subsection else section
    return f"[{header}]\n\t{name} = {value}\n"


def git_config(path, *args):
    """The items that the git on the PATH prints, or None if it fails."""
    result = subprocess.run(["git", "config", "--file", path, "--null", *args], capture_output=True, cwd="/")
    return None if result.returncode else result.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize("table", [PROGRAMS, URLS, FILES, CHECKS], ids=["programs", "urls", "files", "checks"])
def test_each_documented_key_is_refused(home, table):
    settings = [row.split("=", 1) if "=" in row else [row, "./x"] for row in table.split()]
    words = [word for setting in settings for word in setting]
    script = 'while [ $# != 0 ]; do git config "$1" "$2" 2> /dev/null && echo "$1"; shift 2; done; true'
    home.prepare("git config user.name Before")
    before = home.read(".git/config")

    assert home.run(["sh", "-c", script, "sh", *words], "--git").ok() == ""
    assert home.read(".git/config") == before and not home.exists(".git/config.lock")

    assert home.run(["sh", "-c", script, "sh", "user.name", "After"], "--git").ok() == "user.name\n"
    assert home.read(".git/config") == before.replace("Before", "After")
    bare = script.replace("git config", 'git config --file "$T/scratch"')
    assert home.bare(["sh", "-c", bare, "sh", *words]).ok().split() == words[::2]


def test_no_key_of_this_git_takes_a_program_unless_it_was_reviewed(home):
    listed = subprocess.run(["git", "help", "--config"], capture_output=True, text=True, check=True).stdout.split("\n")
    keys = {re.sub(r"<[^>]*>|\*", "x", key) for key in listed if re.fullmatch(r"\w+\.\S+", key)}
    texts = {as_text(key, value): key for key in sorted(keys) for value in ("!./x", "./x")}
    reviewed = (TAKE_TEXT + TAKE_REFS + TAKE_PATHS).split()
    assert len(keys) > 600 and "core.pager" in keys

    accepted = {texts[text] for text in accepted_additions(home, list(texts))}
    assert {"user.name", "branch.x.merge"} <= accepted
    assert [key for key in accepted if not any(fnmatch.fnmatchcase(key, pattern) for pattern in reviewed)] == []


HEADERS = ["[user]\n", "[USER] ", '[branch "a"]\n', "[branch.a]", '[branch\t"\\a"]\r\n', "[core]\n[user]\n",
           '[branch "a] [core] pager = x #"]\n']
NOISE = ["\\", "\\\n", "\\\r\n", "\\\\", '"', '\\"', "\\n", "\n", "\r", "\r\n", "\0", "\t", " ", "\v", "\f", "#",
         ";", "[", "]", "=", ".", "\ufeff", "[core]", "[core] pager = x", "pager = x", "] [core] pager = x #"]


def random_text(rng):
    """Harmless settings, with bits of syntax and of a harmful setting strewn in."""
    pieces = []
    for _ in range(rng.randint(1, 2)):
        header = rng.choice(HEADERS)
        pieces += [*re.findall(r"\w+|\W", header), "description" if "branch" in header else "name", " = ", "v"]
        pieces += [*rng.choices(NOISE, k=rng.randint(0, 3)), "\n"]
    for _ in range(rng.randint(0, 2)):
        pieces.insert(rng.randrange(len(pieces) + 1), rng.choice(NOISE))
    return "".join(pieces)


def test_git_finds_no_other_key_in_a_text_that_was_accepted(home):
    rng = random.Random(int(os.environ.get("STILE_TEST_SEED", "0")))
    texts = [random_text(rng) for _ in range(600)]
    original, copy = home.read(".git/config"), home.tmp / "copy"
    known = git_config(home.expand(".git/config"), "--list")

    accepted = accepted_additions(home, texts)
    assert 60 < len(accepted) < 500 and any("pager" in text for text in accepted)
    for text in accepted:
        # Renaming and removing a section do not parse the file, and must not bring a setting to light either.
        edits = [["--rename-section", "branch.a", "branch.b"], ["--remove-section", "branch.a"]]
        for edit in [None, *edits] if "pager" in text else [None]:
            copy.write_bytes((original + text).encode())
            if edit:
                git_config(copy, *edit)
            items = git_config(copy, "--list")
            if items is None and edit:
                continue
            assert items is not None and items[:len(known)] == known, text
            for item in items[len(known):]:
                assert re.fullmatch(r"user\.name|branch\..*\.description", item.split("\n")[0], re.S), (text, edit)

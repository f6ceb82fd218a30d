"""A brokered call acts as its caller would, and never holds up another call."""

import os
import re
import signal

import pytest

from blocked_open import await_blocked, opener
from calls import CREATE, CWD, outcomes, rawcall
from harness import FOLLOWS_IDS, python
from processes import happens, state_of

PR_GET_DUMPABLE, PR_SET_DUMPABLE = 3, 4
KEPT_CAPABILITIES = {"CHOWN": 0, "DAC_OVERRIDE": 1, "FOWNER": 3, "FSETID": 4, "KILL": 5, "SETGID": 6, "SETUID": 7,
                     "NET_BIND_SERVICE": 10}
WITHOUT_PTRACE = ["setpriv", "--bounding-set", "-sys_ptrace"]
TRY = """
def attempt(call, *args):
    try: call(*args); print('ok')
    except OSError as error: print(error.errno)
"""
AS_OTHERS = {
    "a new owner": "os.setgid(71); os.setuid(70); os.mkdir('open/new'); open('open/file', 'w')",
    "root's files": """
os.setuid(70)
attempt(open, 'src/main.c', 'w'); attempt(os.mkdir, 'new'); attempt(os.chmod, 'src', 0o777)
attempt(os.unlink, 'src/main.c'); attempt(os.chown, 'open', 70, 70); attempt(os.utime, 'src/main.c')""",
    "a closed folder on the way": "os.setuid(70); attempt(os.mkdir, 'closed/open/new')",
    "groups": """
for groups in ([], [72]):
    os.setgroups(groups); os.seteuid(70); attempt(os.mkdir, 'team/new'); os.seteuid(0)""",
    "there and back": "os.seteuid(70); os.mkdir('open/a'); os.seteuid(0); os.mkdir('open/b')",
    "access uses the real id": """
os.setresuid(70, 0, 0)
print(os.access('src', os.W_OK), os.access('src', os.W_OK, effective_ids=True))""",
    "a child and its parent": """
if os.fork() == 0: os.setuid(70); os.mkdir('open/child'); os._exit(0)
os.wait(); os.mkdir('open/parent')""",
    "after exec": "os.mkdir('open/a'); os.setuid(70); os.execvp('mkdir', ['mkdir', 'open/b'])",
    "capabilities lost at exec": """
import ctypes
libc, data = ctypes.CDLL(None), (ctypes.c_uint32 * 6)(2, 0xC2, 0, 0, 0, 0)
libc.prctl(8, 1); os.setuid(70); libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), data)
attempt(os.mkdir, 'src/with'); sys.stdout.flush()
os.execvp('sh', ['sh', '-c', 'true 2>&- > src/without || echo refused'])""",
    "giving files away": "open('open/file', 'w'); os.chown('open/file', 70, 71); os.chmod('open/file', 0o2750)",
}


@pytest.mark.root
@pytest.mark.changes_ids
@pytest.mark.parametrize("name", AS_OTHERS)
def test_calls_run_with_the_caller_s_ids(home, name):
    setup = "mkdir -m 777 open; mkdir -m 700 closed; mkdir -m 777 closed/open; mkdir -m 770 team; chgrp 72 team"
    listing = "find open closed team src -printf '%p %U:%G %m\\n' | sort"
    home.check_same_as_bare(python(TRY + AS_OTHERS[name]) + "\n" + listing, setup=setup)


@pytest.mark.root
@pytest.mark.needs("setpriv")
def test_without_the_right_to_read_other_users_their_calls_are_refused(home):
    home.prepare("mkdir -m 777 open")
    code = python(TRY + "attempt(os.mkdir, 'open/before'); os.setuid(70); attempt(os.mkdir, 'open/after')")
    result = home.bare(WITHOUT_PTRACE + home.run_argv("-c", code))
    assert result.out == "ok\n1\n" and home.exists("open/before") and not home.exists("open/after")
    assert re.search(r"stile: python3 could not use mkdir.*lacks CAP_SYS_PTRACE", result.err)
    assert "start stile as that user" in result.err and "--outside" not in result.err
    code = python("import socket; os.setuid(70); print(socket.socket(socket.AF_UNIX).connect_ex('open/none'))")
    result = home.bare(WITHOUT_PTRACE + home.run_argv("-c", code))
    assert result.out == "1\n" and "could not use connect" in result.err
    assert "--cap-add SYS_PTRACE" in home.bare([*WITHOUT_PTRACE, home.program, "doctor"]).ok()
    assert ("SYS_PTRACE" not in home.stile("doctor").ok()) == bool(FOLLOWS_IDS)


@pytest.mark.root
@pytest.mark.needs("setpriv")
def test_without_that_right_ignored_output_is_still_removed_with_no_question(home):
    home.prepare("echo /output > .gitignore; mkdir output; touch output/file")
    home.write("Makefile", "clean:\n\trm -rf output\n")
    home.bare(WITHOUT_PTRACE + home.run_argv("--", "make", "clean")).ok()
    assert not home.exists("output")


@pytest.mark.root
def test_root_keeps_only_the_capabilities_for_files_and_ids(home):
    def capabilities(result):
        return int(re.search(r"CapPrm:\s*(\w+)", result.ok())[1], 16)

    command = ["cat", "/proc/self/status"]
    kept = sum(1 << bit for bit in KEPT_CAPABILITIES.values())
    assert capabilities(home.run(command)) == kept & capabilities(home.bare(command))


@pytest.mark.root
def test_the_broker_lends_root_no_capability(home):
    result = home.run(rawcall(("setxattr", "src/main.c", "trusted.note", "a", 1, 0), ("chroot", "src")))
    assert outcomes(result) == ["EPERM", "EPERM"]
    assert "trusted.note" not in os.listxattr(home.expand("src/main.c"))


def test_paths_start_at_the_caller_s_root(home):
    enter = [("unshare", 0x10000000), ("chroot", home.project), ("chdir", "/")]
    if outcomes(home.bare(rawcall(*enter))) != ["ok"] * 3:
        pytest.skip("needs user namespaces")
    result = outcomes(home.run(rawcall(*enter, *[("mkdirat", CWD, path, 0o755) for path in
                                                 ("/../../rooted", "/.git/new", home.tmp / "new")])))
    if result[:2] != ["ok", "ok"]:
        pytest.skip("needs chroot inside a run")
    assert result[3:] == ["ok", "EROFS", "ENOENT"]
    assert home.exists("rooted") and not home.exists(".git/new") and not home.exists("$T/new")


def test_no_new_privileges(home):
    assert re.search(r"NoNewPrivs:\s*1", home.run(["cat", "/proc/self/status"]).ok())


def test_the_umask_at_the_start_is_the_caller_s(home):
    assert home.run("mkdir d; : > f; stat -c %a d f", umask=0o027).ok() == "750\n640\n"


def test_a_default_acl_takes_the_place_of_the_umask(home):
    if home.bare(python("import os; os.getxattr('.', 'system.posix_acl_default')")).err.count("not supported"):
        pytest.skip("needs a disk with ACLs")
    script = python("""
        import os, struct
        os.mkdir('team')
        owner_group_others = [struct.pack('HHi', tag, bits, -1) for tag, bits in ((1, 7), (4, 7), (32, 4))]
        os.setxattr('team', 'system.posix_acl_default', struct.pack('I', 2) + b''.join(owner_group_others))
        os.umask(0o077)
        for folder in ('team', 'src'):
            open(f'{folder}/file', 'w'); os.mkdir(f'{folder}/folder')
            print(*(f"{os.stat(f'{folder}/{name}').st_mode & 0o777:o}" for name in ('file', 'folder')))""")
    assert home.run(script).ok() == "664 774\n600 700\n"


def test_each_process_has_its_own_umask(home):
    home.check_same_as_bare("""
        for mask in 077 007 000; do (umask $mask; for i in $(seq 30); do : > f$mask.$i; done) & done
        wait; stat -c '%n %a' f*""")


def test_a_caller_that_is_not_dumpable(home):
    before = home.guarded()
    result = home.run(rawcall(("prctl", PR_SET_DUMPABLE, 0), ("openat", CWD, "key", CREATE, 0o600),
                              ("openat", CWD, ".git/key", CREATE, 0o600)))
    assert outcomes(result) == ["ok", "ok", "EROFS"]
    assert home.exists("key") and home.guarded() == before


@pytest.mark.user
def test_a_caller_that_cannot_be_read_is_refused_and_reported(home):
    home.prepare("cp /bin/mkdir unreadable; chmod 111 unreadable")
    result = home.run(["./unreadable", home.documents / "new"])
    assert result.status == 1 and not home.exists("$RO/new")
    assert result.denials and "stile:" in result.err


def test_dev_tty_is_the_caller_s_terminal(home, terminal):
    job = terminal.start("echo first > /dev/tty; setsid -w sh -c 'echo second > /dev/tty' 2>&-; echo status $?")
    terminal.expect("^first\nstatus [12]\n")
    assert job.finish().status == 0


def test_dev_tty_without_a_terminal(home):
    assert outcomes(home.run(rawcall(("openat", CWD, "/dev/tty", os.O_WRONLY)))) == ["ENXIO"]


def test_blocked_opens_stall_no_other_call(home):
    result = home.run(python("""
        import threading, time
        writers = [threading.Thread(target=os.open, args=(f'p{i}', os.O_WRONLY)) for i in range(40)]
        for i, writer in enumerate(writers): os.mkfifo(f'p{i}'); writer.start()
        for writer in writers:
            while ') R ' in open(f'/proc/self/task/{writer.native_id}/stat').read(): time.sleep(0.001)
        os.mkdir('meanwhile')
        for i, writer in enumerate(writers): os.open(f'p{i}', os.O_RDONLY); writer.join()"""))
    assert result.status == 0 and home.exists("meanwhile")


def blocked_on_a_pipe(home, code):
    job = home.start(opener(home, "os.open('pipe', os.O_WRONLY)", code))
    pid, = job.read_numbers()
    await_blocked(home, pid)
    return job, pid


def test_a_handled_signal_interrupts_a_blocked_open(home):
    job, pid = blocked_on_a_pipe(home, "import signal; signal.signal(signal.SIGUSR1, lambda *_: os._exit(7))")
    os.kill(pid, signal.SIGUSR1)
    assert job.finish().status == 7


def test_a_blocked_open_starts_again_after_a_handler(home):
    job, pid = blocked_on_a_pipe(home, "import signal; signal.signal(signal.SIGUSR1, lambda *_: os.write(1, b'in\\n'))")
    os.kill(pid, signal.SIGUSR1)
    assert job.read_line() == "in"
    home.bare(["cat", "pipe"]).ok()
    assert job.finish().status == 0


def test_a_blocked_open_can_be_stopped_and_killed(home):
    job, pid = blocked_on_a_pipe(home, "")
    os.kill(pid, signal.SIGSTOP)
    assert happens(lambda: state_of(pid) in "Tt")
    os.kill(pid, signal.SIGKILL)
    assert job.finish().status == -signal.SIGKILL


def test_a_file_can_be_run_as_soon_as_it_is_written(home):
    home.check_same_as_bare(python("""
        program = open('/bin/true', 'rb').read()
        for i in range(150):
            file = os.open(f't{i}', os.O_WRONLY | os.O_CREAT, 0o755); os.write(file, program); os.close(file)
            os.waitpid(os.posix_spawn(f't{i}', ['true'], {}), 0)
        print('ran')"""))


def test_a_full_descriptor_table_gets_an_answer(home):
    home.check_same_as_bare(python(TRY + """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
attempt(os.open, 'src/main.c', os.O_WRONLY); attempt(os.mkdir, 'after')"""))


def test_the_supervisor_leaks_no_descriptors(home):
    home.prepare("ln -s src/../src alias")
    command = python("""
        for i in range(300):
            os.close(os.open('alias/a', os.O_WRONLY | os.O_CREAT)); os.chmod('alias/a', 0o600)
            os.rename('alias/a', 'b'); os.unlink('b'); os.access('.git/HEAD', os.W_OK)
            for path in ('.git/new', 'absent/new', 'src'):
                try: os.mkdir(path)
                except OSError as error: assert error.errno in (2, 17, 30), error""")
    assert home.bare(["prlimit", "--nofile=200", *home.run_argv("-c", command)]).status == 0


def test_a_path_search_finds_the_program_once(home):
    home.check_same_as_bare("PATH=/absent:$P:$RO:$PATH env sh -c 'echo a >> count'; cat count")

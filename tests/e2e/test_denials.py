"""The summary on stderr and the report."""

import os
import re
import shutil

from harness import python
from processes import BULK_TIME_LIMIT, status_of


def stile_lines(result):
    return [line for line in result.err.splitlines() if line.startswith("stile: ")]


def test_a_clean_run_says_nothing(home):
    result = home.run("echo a > new")
    assert (result.out, result.err) == ("", "")
    assert result.report.items() >= {"version": 1, "status": 0, "outcome": "exited", "where": "inside",
                                     "denials": []}.items()
    assert result.report["backend"] in ("notify", "ptrace")
    assert result.report["run"] != home.run("true").report["run"]


def test_a_refused_commit_names_the_way_on(home):
    result = home.run(["git", "commit", "--allow-empty", "-m", "second"])
    summary = "\n".join(stile_lines(result))
    assert result.status == 128
    assert re.search(r"git .*create .*\.git/index\.lock.*read-only", summary) and "--git" in summary
    denial = result.report["denials"][0]
    assert (denial["op"], denial["path"]) == ("create", f"{home.project}/.git/index.lock")
    assert os.path.samefile(denial["program"], shutil.which("git", path=home.env["PATH"]))
    assert ".git" in denial["rule"] and denial["count"] >= 1


def test_the_advice_works(home):
    script = 'echo a > "$RO/new"'
    advice = re.search(r"--write \S+", home.run(script).err)[0]
    home.bare(["bash", "-c", f'"$@" {advice} -c \'{script}\'', "bash", *home.run_argv()]).ok()
    assert home.read("$RO/new") == "a\n"


def test_denials_are_told_even_if_the_command_hides_them_and_succeeds(home):
    result = home.run('exec 2> /dev/null; echo a > "$RO/file"; echo done')
    assert (result.status, result.out) == (0, "done\n")
    assert stile_lines(result) == result.err.splitlines() and "Documents/file" in result.err


def test_output_text_makes_no_denial(home):
    result = home.run("echo 'touch: /a: Read-only file system, Permission denied' >&2; exit 1")
    assert result.denials == [] and stile_lines(result) == []


def test_the_path_is_the_one_reached(home):
    result = home.run('ln -s "$RO" alias; cd src; echo a > ../alias/./empty/../file')
    assert result.denials == [("write", f"{home.documents}/file")]


def test_repeats_are_counted(home):
    result = home.run('for i in 1 2 3 4 5; do echo a > "$RO/new"; done 2> /dev/null')
    assert [denial["count"] for denial in result.report["denials"]] == [5]
    assert len(stile_lines(result)) <= 3


def test_harmless_denials_are_silent(home):
    home.write("$RO/module.py", "")
    os.utime(home.expand("src/main.c"), (1, 1))
    before = home.guarded()
    result = home.run('git status -suno; cd "$RO"; python3 -Sc "import module"; ln file "$P/twin" 2>&- || echo copy')
    assert (result.out, result.err) == ("copy\n", "")
    assert home.guarded() == before


def test_odd_bytes_are_escaped(home):
    result = home.run(r"""exec 2> /dev/null; echo a > "$RO"/$'\xff\e[2J\n"\\é'""")
    assert result.denials == [("create", f'{home.documents}/\uefff\x1b[2J\n"\\é')]
    assert stile_lines(result) == result.err.splitlines()
    assert "\x1b" not in result.err and os.fsdecode(b"\xff") not in result.err


def test_the_report_may_lie_where_the_command_cannot_write(home):
    report = home.documents / "report.json"
    job = home.spawn(home.run_argv("--report", report, "-c", 'echo forged > "$RO/report.json"'), report_path=report)
    assert [path for _, path in job.finish().denials] == [str(report)]


def test_the_command_does_not_inherit_the_descriptor_of_the_report(home):
    argv = home.run_argv("--report", "/dev/fd/7", "-c", "echo forged >&7")
    result = home.bare(["sh", "-c", '"$@" 7> "$RO/report"', "sh", *argv])
    assert result.status == 1 and home.read("$RO/report").startswith('{"version":1')


def test_the_command_cannot_redirect_the_report(home):
    before = home.guarded()
    home.bare(home.run_argv("--report", "report.json", "-c", 'ln -sf "$RO/file" report.json')).ok()
    assert home.guarded() == before


def test_a_flood_takes_bounded_memory_and_a_few_lines(home):
    home.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0"
    job = home.start("exec " + python("""
        os.chdir(os.environ['RO'])
        for names in (range(4000), range(4000, 24000)):
            for name in names:
                try: os.mkdir(f'{name:0250}')
                except OSError: pass
            print(os.getppid(), flush=True); input()"""))
    kilobytes = []
    for _ in range(2):
        supervisor = int(job.read_line(BULK_TIME_LIMIT))
        kilobytes.append(int(status_of(supervisor)["VmRSS"].split()[0]))
        job.send_line()
    result = job.finish()
    assert kilobytes[1] - kilobytes[0] < 2500, "the 20,000 later names alone take 5,000 kB"
    assert result.status == 0 and 1 <= len(result.err.splitlines()) <= 15
    assert 0 < len(result.denials) < 4000
    assert sorted(os.listdir(home.documents)) == ["empty", "file"]

"""contrib/kubernetes/job.yaml on a cluster that enforces the `restricted` Pod Security Standard."""

import os
import time

import costs
from cluster import VOLUME, kubectl, wait_for_volume_to_be_free
from jobs import manifest, start_session, start_sessions

AT_ONCE = 20


def named(prefix, figures):
    return {f"{prefix}: {name}": value for name, value in figures.items()}


def test_the_pod_has_a_seccomp_profile_and_no_capabilities():
    session = start_session(manifest(["make", "confined"]))
    assert session.exit_status() == 0, session.output()
    assert {"Uid 1000", "Seccomp 2", "CapEff 0000000000000000", "CapBnd 0000000000000000"} <= set(
        session.output().splitlines())


def test_twenty_at_once_each_leave_a_report_and_a_log_that_verifies(figures):
    began = time.time()
    sessions = start_sessions(AT_ONCE, manifest())
    for session in sessions:
        session.wait_at_gate()
    figures["20 at once: load average"] = f"{os.getloadavg()[0]:.1f}"

    # None can end before its gate opens.
    pods = costs.live_pods()
    assert len(pods) == AT_ONCE
    figures.update(named("20 at once", costs.pod_figures(pods)))

    for session in sessions:
        session.open_gate()
    for session in sessions:
        assert session.exit_status() == 0, session.output()
        assert session.job_outcome() == "Complete"

    all_records = [session.records() for session in sessions]
    for records in all_records:
        records.assert_ended("exited", 0)
        records.assert_work()
    assert len({records.report["logHash"] for records in all_records}) == AT_ONCE
    figures.update(named("20 at once", costs.record_figures(all_records) | costs.time_figures(all_records, began)))


def test_a_deleted_pod_still_reports_and_is_not_replaced():
    session = start_session(manifest())
    session.wait_at_gate()
    kubectl("delete", "pod", session.pod)
    records = session.records()
    records.assert_ended("signaled", 143)
    records.assert_work()
    assert session.job_outcome() == "Failed"
    assert session.pods() == []


def test_a_time_out_ends_a_command_that_ignores_sigterm():
    session = start_session(manifest(["sh", "-c", "trap '' TERM; make wait"], timeout=3))
    assert session.exit_status() == 124
    assert session.job_outcome() == "Failed"
    session.records().assert_ended("timeout", 124)


def test_a_failed_command_gives_the_pod_its_status_and_runs_once():
    session = start_session(manifest(["sh", "-c", "exit 7"]))
    assert session.exit_status() == 7
    assert session.job_outcome() == "Failed"
    assert len(session.pods()) == 1
    session.records().assert_ended("exited", 7)


def test_a_new_pod_leaves_the_records_of_others_as_they_are(figures):
    """kubelet applies fsGroup when it mounts the volume anew, to every file on it unless the Job says otherwise."""
    def run_alone():
        wait_for_volume_to_be_free()
        began = time.monotonic()
        session = start_session(manifest(["make", "work"]))
        assert session.job_outcome() == "Complete"
        seconds.append(time.monotonic() - began)
        return session

    def modes_and_times():
        return {path: (path.lstat().st_mode, path.lstat().st_ctime_ns) for path in first.rglob("*")}

    seconds = []
    first = VOLUME / run_alone().pod
    before = modes_and_times()
    assert before
    for _ in range(2):
        run_alone()
    assert modes_and_times() == before
    figures["alone: from creation until complete"] = costs.spread(seconds, "s", 1)


def test_a_session_of_many_changes(figures):
    session = start_session(manifest(["make", "flood", "wait"]))
    session.wait_at_gate()
    figures.update(named("50,000 new files", costs.pod_figures(costs.live_pods())))
    session.open_gate()
    assert session.exit_status() == 0
    records = session.records()
    records.assert_ended("exited", 0)
    assert sum(record.get("path", "").startswith("/project/flood/") for record in records.log()) == 50000
    figures.update(named("50,000 new files", costs.record_figures([records])))

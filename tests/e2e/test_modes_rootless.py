"""The isolated modes for an ordinary user who is root of a user namespace, as in a rootless container."""

import pytest

from harness import AS_ROOT


@pytest.mark.skipif(AS_ROOT, reason="root owns the system's folders in its namespace too")
def test_quarantine_starts_where_only_one_id_is_mapped(home):
    if home.bare("unshare -rm true").status != 0:
        pytest.skip("no user namespaces")
    script = "echo new >> ~/.bashrc && cat ~/.bashrc > seen"
    home.bare(["unshare", "-rm", *home.run_argv("--mode", "quarantine", "-c", script)]).ok()
    assert (home.read("seen"), home.read("~/.bashrc")) == ("# profile\nnew\n", "# profile\n")

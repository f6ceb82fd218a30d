"""What the .deb holds and declares."""

import re

import pytest

from running import needed, output


@pytest.mark.parametrize("program", ["/usr/bin/stile", "/usr/libexec/stile-unwind", "/usr/libexec/stile-ui"])
def test_the_package_is_stripped_and_depends_on_each_library(program):
    assert not re.search(r"\.symtab|\.debug_", output("readelf", "--sections", "--wide", program))
    depends = re.findall(r"(?:^|, )([^ ,]+)", output("dpkg-query", "-W", "-f", "${Depends}", "stile"))
    for library in needed(program):
        owners = re.findall(r"^[^:]+", output("dpkg-query", "-S", f"*/{library}"), re.M)
        assert set(owners) & set(depends), library


def test_the_package_is_whole_and_carries_its_licences(prefix):
    assert output("dpkg", "--verify", "stile") == ""
    text = (prefix / "share/doc/stile/copyright").read_text()
    assert text.startswith("MIT License")
    sources = output("dpkg-query", "-W", "-f", "${Built-Using}", "stile")
    for program, library, source in [("bin/stile", "libc", "glibc"), ("bin/stile", "libjansson", "jansson"),
                                     ("bin/stile", "libmd", "libmd"),
                                     ("libexec/stile-unwind", "libunwind", "libunwind")]:
        if not any(re.match(rf"{library}[.-]", name) for name in needed(prefix / program)):
            assert re.search(rf"code from {library}6?-dev", text) and f"{source} (= " in sources, library

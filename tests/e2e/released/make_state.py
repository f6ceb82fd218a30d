"""make_state.py STILE > FILE: has a released stile store some state, and prints its whole home folder as JSON.

The home is /home/dev, which must not exist yet, so run it in a mount namespace:

    unshare -rm sh -c 'mount -t tmpfs none /home && python3 make_state.py STILE'
"""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

HOME = Path("/home/dev")
SCRIPT = """
    mkdir -p ~/.config/stile ~/app/src ~/app/docs; cd ~/app
    echo '{"version": 1, "allow": ["/bin/touch outside"], "history": {"maxDays": 36500}}' > ~/.config/stile/config.json
    for name in src/written src/deleted src/replaced docs/moved mode undone redone; do echo "old $name" > $name; done
    ln -s src/written link
    run() { "$0" run "$@"; sleep 0.01; }
    run -- /bin/touch outside
    run -c 'echo new > src/written; rm src/deleted link; sed -i s/old/new/ src/replaced; mv docs manual; chmod 700 mode
            mkdir made; echo new > made/file # all kinds'
    run -c 'echo new > redone # redone'; "$0" undo; "$0" undo
    run -c 'rm undone # undone'; "$0" undo
    run -- true
    run --mode container --session kept -c 'echo new > from-session'
"""


def describe(path):
    st = path.lstat()
    entry = {"path": str(path.relative_to(HOME)), "mode": st.st_mode, "modified": st.st_mtime_ns}
    if stat.S_ISLNK(st.st_mode):
        entry["target"] = os.readlink(path)
    elif stat.S_ISREG(st.st_mode):
        entry["contents"] = path.read_text()
    return entry


HOME.mkdir()
subprocess.run(["bash", "-ec", SCRIPT, sys.argv[1]], env={"HOME": HOME, "PATH": "/usr/bin:/bin"}, cwd=HOME, check=True,
               stdin=subprocess.DEVNULL, stdout=sys.stderr, umask=0o022)
print("[\n" + ",\n".join(json.dumps(describe(path)) for path in sorted(HOME.rglob("*"))) + "\n]")

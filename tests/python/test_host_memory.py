"""The memory that a container or a batch system grants, in a mock of Linux's control groups."""

import sys

import pytest

from support import output_of, run

LIMIT = 2**30

# Only this child and its own see the mounts.
IN_MOCK = """
mount --bind "$1/groups" /sys/fs/cgroup && mount --bind "$1/own" /proc/$$/cgroup || exit
shift; exec "$@"
"""

ASK_FOR_MORE = """
import sixlane as sl
try:
    sl.Particles(sl.Reference(1e9), 10**7)
except sl.OutOfMemoryError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("own", "folder", "file", "unlimited"),
    [
        ("0::/job/step\n", "job", "memory.max", "max"),
        ("5:cpu:/\n4:memory:/job/step\n0::/\n", "memory/job", "memory.limit_in_bytes", 2**63 - 1),
    ],
    ids=["version 2", "version 1"],
)
def test_work_past_the_limit_of_a_group_above_ours_is_refused(
    tmp_path, own, folder, file, unlimited
):
    job = tmp_path / "groups" / folder
    (job / "step").mkdir(parents=True)
    (job / file).write_text(f"{LIMIT}\n")
    (job / "step" / file).write_text(f"{unlimited}\n")
    (tmp_path / "own").write_text(own)
    apart = ("unshare", "--map-root-user", "--mount")
    if run(*apart, "sh", "-c", IN_MOCK, "sh", tmp_path, "true").returncode != 0:
        pytest.skip("this host lets no process have mounts of its own")
    result = run(*apart, "sh", "-c", IN_MOCK, "sh", tmp_path, sys.executable, "-c", ASK_FOR_MORE)
    assert f"1120000000 bytes of memory, but there is room for only {LIMIT}" in output_of(result)

"""A container's CPU quota caps the threads."""

import os

import pytest

from mmrsod.utils import threads

V1 = "4:cpuset:/other\n3:cpu,cpuacct:/docker/abc\n0::/\n"


def v1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    "groups, files, cores",
    [
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "125000 50000\n"}, 3),
        ("0::/\n", {"cpu.max": "max 100000\n"}, None),
        ("0::/\n", {"cpu.max": ""}, None),
        ("0::/a/b:c\n", {"a/cpu.max": "300000 100000", "a/b:c/cpu.max": "max 100000"}, 3),
        ("0::/a/b:c\n", {"a/cpu.max": "800000 100000", "a/b:c/cpu.max": "400000 100000"}, 4),
        ("0::/a\n", {"b/cpu.max": "100000 100000"}, None),
        (V1, v1("cpu", 150000), 2),  # Docker mounts the container's group as the top one
        (V1, v1("cpu,cpuacct", -1) | v1("cpu,cpuacct/docker/abc", 400000), 4),
        (V1, v1("cpu", -1) | v1("cpu/other", 100000), None),
        (None, {}, None),
    ],
)
def test_the_quota_is_read_from_either_version_of_cgroups(tmp_path, groups, files, cores):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert threads.cpu_quota(tmp_path) == cores


@pytest.mark.parametrize("quota, files, network", [(3, 3, 3), (100, 8, 64), (None, 8, 64)])
def test_the_quota_caps_pools_and_runtimes(monkeypatch, quota, files, network):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(threads, "cpu_quota", lambda: quota)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert (threads.worker_count(), threads.usable_cores()) == (files, network)

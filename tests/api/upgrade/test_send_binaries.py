"""The copy of the Kubernetes programs, with this machine as the host."""

import hashlib

from support.playbook import run_tasks

PROGRAMS = ("kubeadm", "kubectl", "kubelet")


def release(folder):
    folder.mkdir()
    for name in PROGRAMS:
        (folder / name).write_bytes(name.encode() + bytes(range(256)))
        checksum = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        (folder / f"{name}.sha256").write_text(f"{checksum.upper()}  {name}\r\n", encoding="utf-8-sig")
    return folder


def test_only_what_is_missing_or_damaged_is_sent_again(tmp_path):
    source, cache = release(tmp_path / "the release"), tmp_path / "it's $HOME" / "1.34.3"
    send = {"upkeep.cluster._send_binaries": {"src": source, "dest": cache}}
    damage = {
        "shell": {"cmd": "echo >>kubelet; rm kubectl.sha256; touch -d 2001-01-01 kubeadm", "chdir": "{{ cache }}"}
    }
    variables = {"cache": tmp_path / "link", "ansible_remote_tmp": tmp_path / "uploads"}
    variables["cache"].symlink_to(cache)

    run = run_tasks([send, send, damage, send], variables=variables).succeeded()

    assert [result["changed"] for result in run.results] == [True, False, True, True]
    assert (cache / "kubeadm").stat().st_mtime < 1e9
    for name in PROGRAMS:
        content = (source / name).read_bytes()
        assert (cache / name).read_bytes() == content
        assert (cache / f"{name}.sha256").read_text() == f"{hashlib.sha256(content).hexdigest()}\n"
    assert {path.stat().st_mode & 0o777 for path in (cache, *(cache / name for name in PROGRAMS))} == {0o700}
    assert list((tmp_path / "uploads").iterdir()) == []


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    options = {"src": release(tmp_path / "release"), "dest": tmp_path / "file" / "1.34.3"}

    result = run_tasks([{"upkeep.cluster._send_binaries": options}]).last

    assert result["failed"]
    assert f"Cannot put kubeadm in {options['dest']}" in result["msg"]

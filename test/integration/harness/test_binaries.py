"""The control plane's installer trusts a download only with its checksum."""

import hashlib

import pytest

from cluster.binaries import download


def test_a_download_must_match_its_published_checksum(tmp_path):
    program, checksums = tmp_path / "etcd", tmp_path / "SHA256SUMS"
    checksums.write_text(f"{hashlib.sha256(b'whole').hexdigest()}  etcd\n")
    program.write_bytes(b"whole")
    assert download(program.as_uri(), checksums.as_uri()) == b"whole"
    program.write_bytes(b"cut short")
    with pytest.raises(OSError, match="checksum"):
        download(program.as_uri(), checksums.as_uri())

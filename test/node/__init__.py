"""Tests of the shipped Deployment and its jobs on a real kubelet, in a virtual machine."""

import os

import pytest

# Under emulation on a busy machine, a pod can take a minute to start.
os.environ.setdefault("JOBFLOW_PATIENCE", "240")
pytest.register_assert_rewrite("integration")

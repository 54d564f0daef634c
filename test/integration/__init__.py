"""Tests of the built programs against a real API server."""

import pytest

pytest.register_assert_rewrite("integration.support")

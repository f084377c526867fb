"""What the checker's PyTorch tests share."""

import pytest


@pytest.fixture
def seeded():
    pytest.importorskip("torch").manual_seed(0)

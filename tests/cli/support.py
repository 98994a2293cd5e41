import os
import sys

import pytest

COMMAND = [sys.executable, "-m", "puretree"]
posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX pipes and signals")

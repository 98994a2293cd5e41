import os
import select
import signal
import subprocess

import pytest

import puretree as pt
from tests.cli.support import COMMAND, posix
from tests.support import FIXTURES


@pytest.mark.parametrize(
    ("options", "learner"),
    [
        ("--no-prune --criterion entropy --max-depth 3", pt.Cart(criterion="entropy", max_depth=3)),
        ("--ccp-alpha 0.1", pt.Cart(ccp_alpha=0.1)),
        ("--one-se --seed 3", pt.Pruned(pt.Cart(), one_se=True, seed=3)),
        ("--learner id3 --thresholds mean", pt.Id3(thresholds="mean")),
        ("--learner c45 --no-prune --min-weight 1", pt.C45(prune=False, min_weight=1)),
        ("--learner optimal --max-depth 3", pt.Optimal(max_depth=3)),
    ],
)
def test_options_reach_the_learner(cli, options, learner):
    assert pt.from_json(cli(f"fit iris.csv --target SPECIES -o - --folds 0 {options}").out) == pt.fit(
        pt.example("iris"), learner
    )


@posix
def test_long_work_shows_progress_on_a_terminal_and_ctrl_c_ends_it_quietly():
    screen, terminal = os.openpty()
    arguments = ["fit", FIXTURES / "data" / "credit_g.csv.gz", "--learner", "optimal", "--max-depth", "6"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=terminal, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        seen = b""
        while b"%" not in seen and select.select([screen], [], [], 60)[0]:
            seen += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    while select.select([screen], [], [], 0)[0]:
        seen += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"fitting [" in seen
    assert b"Traceback" not in seen

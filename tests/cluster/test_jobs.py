"""The parts that need no Ray."""

import errno
import pickle
import random
import sys
import threading
from itertools import count

import pytest

from counterplay.cluster import Failed, Job, Reloadable, Workers, open_workers
from counterplay.cluster.backlog import MOST_DEATHS, Backlog
from counterplay.core.errors import ClusterError, VideoError
from counterplay.core.installation import InstallError


def test_the_three_stages_run_at_once():
    meeting = threading.Barrier(3, timeout=60)

    def stage(meets_at):
        def run(self, item):
            if item == meets_at:
                meeting.wait()
            return item

        return run

    class Meeting(Job):
        read, work, write = stage(2), stage(1), stage(0)

    assert list(Workers().map(Meeting(), range(5), "")) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("stage", ["read", "work", "write"])
def test_only_an_items_own_error_lets_the_others_go_on(stage):
    def outcomes(error):
        def run(item):
            if item == 1:
                raise error
            return item

        setattr(job := Job(), stage, run)
        return list(Workers().map(job, range(3), ""))

    assert outcomes(VideoError("Broken.")) == [0, Failed("Broken."), 2]
    full = VideoError("Cannot write.")
    full.__cause__ = OSError(errno.ENOSPC, "No space left")
    for error in (full, KeyError("a bug")):
        with pytest.raises(type(error)):
            outcomes(error)


def test_a_model_travels_as_the_way_to_load_it_and_must_come_out_the_same():
    assert pickle.loads(pickle.dumps(Reloadable(threading.Lock(), int, callable))).loaded == 0
    with pytest.raises(ClusterError, match="A worker has 0, where this machine has 8"):
        pickle.loads(pickle.dumps(Reloadable(8, int, str)))


@pytest.mark.parametrize("seed", range(30))
def test_each_item_ends_once_and_only_lethal_ones_are_given_up(seed):
    chance = random.Random(seed)
    items, hands = range(chance.randint(1, 30)), [[] for _ in range(chance.randint(1, 4))]
    lethal = [item for item in items if chance.random() < 0.2]
    backlog, done, given_up = Backlog(len(items), len(hands)), [], []
    for turn in count():
        assert turn < 1000 * MOST_DEATHS
        hand = chance.choice(hands)
        while (item := backlog.next_for(hand)) is not None:
            hand.append(item)
        if hand and hand[0] in lethal:
            given_up += backlog.take_back(hand)
            hand.clear()
        elif hand:
            done.append(hand.pop(0))
        if len(done) + len(given_up) == len(items):
            break
    assert (sorted(given_up), sorted(done + given_up)) == (lethal, list(items))


def test_a_count_of_workers_that_cannot_be_had_is_refused(monkeypatch):
    with pytest.raises(ClusterError, match="`workers=` is 0"), open_workers(0):
        pass
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InstallError, match=r"pip install .*\[ray\]"), open_workers(2):
        pass

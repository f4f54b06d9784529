import pytest

from counterplay.core.boxes import window
from counterplay.core.errors import ModelError
from counterplay.finetune.settings import TrainingSettings
from counterplay.finetune.toy.world import KITS, SIZE, ToyPlay, toy_plays
from counterplay.io.svi.tasks import TRACKS_TASK

pytestmark = pytest.mark.slow


def easy_plays(count, seed, frames=5):
    """Short, and each slot always wears one kit. Carrying kits over from the first frame is learnt late."""
    for play in toy_plays(count, seed):
        tracks, background = play.tracks[play.tracks.frame < frames], play.background[:frames]
        video = background.copy()
        for frame, slot, box in zip(tracks.frame, tracks.id, tracks.pixels(SIZE), strict=True):
            video[frame][window(box, SIZE)] = KITS[slot]
        yield ToyPlay(tracks, background, video)


@pytest.mark.training
@pytest.mark.thorough
def test_a_short_training_teaches_it_to_follow_the_control_video(tmp_path):
    from counterplay.finetune.toy.evaluation import evaluate
    from counterplay.finetune.toy.model import load_toy, new_toy, train_on_tracks

    toy, unseen = new_toy(seed=0), list(easy_plays(8, seed=1))
    before = evaluate(toy, unseen, TRACKS_TASK, "fast").miou
    settings = TrainingSettings(rank=None, learning_rate=2e-3, anneal=True, steps=300, batch_size=8)
    train_on_tracks(toy, easy_plays(200, seed=0), settings, tmp_path)
    after, shuffled = (
        evaluate(load_toy(tmp_path), unseen, TRACKS_TASK, "fast", shuffled=wrong).miou
        for wrong in (False, True)
    )

    assert before < 0.05
    assert after > 0.5
    assert shuffled < after / 2


def test_a_folder_without_a_toy_names_the_command(tmp_path):
    from counterplay.finetune.toy.model import load_toy

    with pytest.raises(ModelError, match="train_toy"):
        load_toy(tmp_path)

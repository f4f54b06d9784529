import numpy as np
import pytest

from counterplay.core.errors import InstrumentError
from counterplay.metrics.judges import NoAnswer, load_judge
from counterplay.metrics.questions import Question
from tests.support.goal_scores import goal_accuracy
from tests.support.shirt_questions import JUDGE, shirt_questions

pytestmark = pytest.mark.slow
QUESTION = Question("1", "1", "hand", "Which hand?", "A", {})


@pytest.fixture(scope="module")
def judge():
    """The real small judge, looking at frames of 256 px instead of 512, which is five times as fast."""
    judge = load_judge(JUDGE)
    processor = judge._processor
    processor.video_processor.size = processor.video_processor.max_image_size = {"longest_edge": 256}
    processor.image_seq_len //= 4
    return judge


@pytest.mark.thorough
def test_beats_chance_on_the_colour_of_a_shirt(judge, tmp_path):
    """It answers with a word, since at this size it cannot match a colour to a letter."""
    questions, videos = shirt_questions(tmp_path, 9, close=True)
    assert len({(each.gold, each.options[each.gold]) for each in questions}) == 9
    result = goal_accuracy(questions, videos, judge, "strict", clips=videos)
    assert result.summary["chance"] == pytest.approx(1 / 3)
    assert result.summary["total_correct"] >= 7  # guessing gets that far once in 120 tries


def test_the_model_receives_all_16_frames_in_order(judge, monkeypatch):
    given = {}

    def generate(**inputs):
        given.update(inputs)
        raise MemoryError("no room")

    monkeypatch.setattr(judge._model, "generate", generate)
    colours = np.random.default_rng(0).integers(0, 256, (16, 3), np.uint8)
    frames = np.tile(colours[:, None, None], (1, 48, 80, 1))
    with pytest.raises(NoAnswer, match="no room"):
        judge.answer(QUESTION, frames)
    pixels = given["pixel_values"][0].float().mean(dim=(2, 3)).cpu().numpy()
    assert (pixels + 1) * 127.5 == pytest.approx(colours, abs=1)
    prompt = judge._processor.decode(given["input_ids"][0])
    assert prompt.count("Frame from") == 16
    assert "You are a helpful assistant." in prompt
    assert "Which hand?" in prompt
    assert given["do_sample"] is False


def test_a_folder_of_another_architecture(tmp_path):
    import transformers as hf

    extra = {"image_token": "<image>", "video_token": "<video>"}
    tokenizer = hf.AutoTokenizer.from_pretrained(JUDGE, extra_special_tokens=extra)
    size = {"height": 28, "width": 28}
    hf.LlavaOnevisionProcessor(
        image_processor=hf.LlavaOnevisionImageProcessor(size=size),
        video_processor=hf.LlavaOnevisionVideoProcessor(size=size),
        tokenizer=tokenizer,
        num_image_tokens=4,
        chat_template="{% for m in messages %}{% for c in m.content %}{{ c.text or '<video>' }}"
        "{% endfor %}{% endfor %}",
    ).save_pretrained(tmp_path)
    tiny = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.LlavaOnevisionConfig(
        vision_config=hf.SiglipVisionConfig(**tiny, image_size=28, patch_size=14),
        text_config=hf.Qwen2Config(**tiny, num_key_value_heads=2, vocab_size=len(tokenizer)),
        video_token_index=tokenizer.convert_tokens_to_ids("<video>"),
    )
    model = hf.LlavaOnevisionForConditionalGeneration(config)
    # Its weights are random, so it is made to say B and then stop.
    letter, end = tokenizer.convert_tokens_to_ids("B"), tokenizer.eos_token_id
    model.generation_config = hf.GenerationConfig(
        sequence_bias=[[[letter], 50.0], [[letter, end], 100.0]], eos_token_id=end
    )
    model.save_pretrained(tmp_path)
    judge = load_judge(tmp_path)
    assert judge.name.startswith(f"{tmp_path.name}@")
    assert judge.answer(QUESTION, np.zeros((16, 48, 80, 3), np.uint8)) == "B"


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InstrumentError, match="could not be loaded"):
        load_judge(tmp_path)


def test_the_model_receives_a_single_picture(judge, monkeypatch):
    given = {}

    def generate(**inputs):
        given.update(inputs)
        reply = judge._processor.tokenizer.encode(" (1, 2, 3)")
        return np.array([[*inputs["input_ids"][0].tolist(), *reply]])

    monkeypatch.setattr(judge._model, "generate", generate)
    assert judge.answer_about("How far?", np.full((48, 80, 3), (200, 30, 90), np.uint8)) == "(1, 2, 3)"
    pixels = given["pixel_values"][0].float().mean(dim=(0, 2, 3)).cpu().numpy()
    assert (pixels + 1) * 127.5 == pytest.approx([200, 30, 90], abs=1)
    assert "How far?" in judge._processor.decode(given["input_ids"][0])

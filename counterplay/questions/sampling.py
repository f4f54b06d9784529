"""Seeded choices of questions, wordings and options that give no answer away."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from random import Random

from counterplay.questions.wording import TEMPLATES, Candidate


class QuestionSampler:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._turns: dict[tuple[str, int], list[int]] = defaultdict(list)

    def chosen(self, by_frame: Mapping[int, list[Candidate]]) -> Iterator[tuple[int, Candidate]]:
        """Every candidate once. The templates take turns, so that the one with the most does not prevail."""
        queues = defaultdict(list)
        for frame, candidates in by_frame.items():
            for candidate in candidates:
                queues[candidate.template].append((frame, candidate))
        for queue in queues.values():
            self._random.shuffle(queue)
        while any(queues.values()):
            yield from (queue.pop() for queue in queues.values() if queue)

    def worded(self, candidate: Candidate, category: str, letters: str) -> tuple[list[str], str]:
        """The question's lines and its answer. Within a category, each letter is right in its turn."""
        lines = [self._random.choice(TEMPLATES[candidate.template]).format(*candidate.names)]
        if not candidate.wrong:
            return lines, candidate.answer
        options = self._random.sample(candidate.wrong, min(len(candidate.wrong), len(letters) - 1))
        count = len(options) + 1
        turns = self._turns[category, count]
        turns += [] if turns else self._random.sample(range(count), count)
        options.insert(right := turns.pop(), candidate.answer)
        lines += [f"{letter}: {words}" for letter, words in zip(letters, options, strict=False)]
        return lines, letters[right]

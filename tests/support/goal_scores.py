"""Goal accuracy in one step."""

from counterplay.metrics.goal_accuracy import accuracy_of, ask_questions


def goal_accuracy(questions, videos, judge, protocol, **options):
    return accuracy_of(ask_questions(questions, videos, judge, protocol, **options), judge.name, protocol)

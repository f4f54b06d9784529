"""The box metrics in plain Python, one clip and one box at a time, sharing nothing with the package.

This is the tests' oracle and the speed benchmark's baseline. Only the optimal assignment is SciPy's.
"""

import json
from collections import defaultdict
from statistics import fmean, median, pstdev

from scipy.optimize import linear_sum_assignment


def read(path):
    """Each frame's lines as (id, box), in the file's order."""
    frames = defaultdict(list)
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            fields = line.strip().split(",")
            if len(fields) >= 6:
                frames[int(fields[0])].append((int(fields[1]), [float(field) for field in fields[2:6]]))
    return dict(frames)


def area(box):
    return (box[2] - box[0]) * (box[3] - box[1])


def intersection(a, b):
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))


def iou(a, b):
    shared = intersection(a, b)
    union = area(a) + area(b) - shared
    return shared / union if union > 0 else 0.0


def t7_official(reference, predicted):
    """None if the clip fails."""
    starters = {track for track, _ in reference.get(0, [])}
    reference = {
        frame: [line for line in lines if line[0] in starters]
        for frame, lines in reference.items()
        if frame < 81
    }
    predicted = {frame: lines for frame, lines in predicted.items() if frame < 81}

    # A track's one chance is its first frame, which is 0 unless the file has negative frames.
    pairs, entered = {}, set()
    for frame in sorted(reference):
        newcomers = [line for line in reference[frame] if line[0] not in entered]
        if not newcomers:
            continue
        entered.update(track for track, _ in newcomers)
        free = [line for line in predicted.get(frame, []) if line[0] not in pairs]
        overlaps = [(iou(a, b), i, j) for i, (_, a) in enumerate(free) for j, (_, b) in enumerate(newcomers)]
        used_i, used_j = set(), set()
        for overlap, i, j in sorted(overlaps, reverse=True):
            if overlap >= 0.5 and i not in used_i and j not in used_j:
                pairs[free[i][0]] = newcomers[j][0]
                used_i.add(i)
                used_j.add(j)
    return t7_values(reference, predicted, pairs) if pairs else None


def t7_strict(reference, predicted):
    last = min(max(reference), 80)
    reference = {frame: lines for frame, lines in reference.items() if frame <= last}
    predicted = {frame: lines for frame, lines in predicted.items() if frame <= last}
    shared = defaultdict(float)
    for frame, lines in predicted.items():
        for found, a in lines:
            for asked, b in reference.get(frame, []):
                shared[found, asked] += intersection(a, b)
    rows, columns = sorted({found for found, _ in shared}), sorted({asked for _, asked in shared})
    pairs = {}
    if shared:
        table = [[shared[found, asked] for asked in columns] for found in rows]
        for i, j in zip(*linear_sum_assignment(table, maximize=True), strict=True):
            if table[i][j] > 0:
                pairs[rows[i]] = columns[j]
    return t7_values(reference, predicted, pairs)


def t7_values(reference, predicted, pairs):
    """`pairs` maps a predicted id to a reference id."""
    paired = set(pairs.values())
    items, frame_means = [], []
    for frame in sorted(reference.keys() | predicted.keys()):
        asked, found = dict(reference.get(frame, [])), dict(predicted.get(frame, []))
        here = []
        for found_id, asked_id in pairs.items():
            a, b = found.get(found_id), asked.get(asked_id)
            if a and b:
                shared = intersection(a, b)
                here.append((shared, area(a) + area(b) - shared))
            elif a or b:
                here.append((0.0, area(a or b)))
        here += [(0.0, area(box)) for track, box in asked.items() if track not in paired]
        here += [(0.0, area(box)) for track, box in found.items() if track not in pairs]
        if here:
            frame_means.append(fmean([shared / union if union > 0 else 0.0 for shared, union in here]))
        items += here
    unions = sum(union for _, union in items)
    return {
        "holistic_video_miou": sum(shared for shared, _ in items) / unions if unions > 0 else 0.0,
        "avg_frame_miou": fmean(frame_means),
        "total_pairs": len(items),
        "num_frames": len(frame_means),
        "num_tracks_matched": len(pairs),
    }


def targets_of(caption):
    """The start and end box of each target that has an end box."""
    targets = [
        [
            [player.get(name, {}).get(key, 0) for key in ("x1", "y1", "x2", "y2")]
            for name in ("start_bbox", "end_bbox")
        ]
        for player in caption["player_specifications"]
    ]
    return [(start, end) for start, end in targets if end[2] > end[0] and end[3] > end[1]]


def t8_official(targets, predicted):
    free = [box for _, box in predicted.get(80, [])]
    scores = []
    for _, end in targets:
        overlaps = [iou(end, box) for box in free]
        if overlaps and max(overlaps) >= 0.5:
            scores.append(max(overlaps))
            del free[overlaps.index(max(overlaps))]
    return t8_values(targets, scores)


def t8_strict(targets, predicted, last=80):
    starters, finishers = predicted.get(0, []), dict(predicted.get(last, []))
    overlaps = [[iou(start, box) for _, box in starters] for start, _ in targets]
    table = [[overlap if overlap >= 0.5 else 0.0 for overlap in row] for row in overlaps]
    scores = []
    if targets and starters:
        for i, j in zip(*linear_sum_assignment(table, maximize=True), strict=True):
            if table[i][j] > 0 and starters[j][0] in finishers:
                scores.append(iou(targets[i][1], finishers[starters[j][0]]))
    return t8_values(targets, scores)


def t8_values(targets, scores):
    if not targets:
        return None
    return {
        "last_frame_miou": sum(scores) / len(targets),
        "num_gt_players": len(targets),
        "num_matched": len(scores),
    }


def score(task, protocol, reference, predictions):
    """Each clip's values, or None if it fails, and the summary's figures over those that do not."""
    if task == "t7":
        rule = t7_official if protocol == "official" else t7_strict
        answers, load = {path.stem: path for path in sorted(reference.glob("*.txt"))}, read
    else:
        rule = t8_official if protocol == "official" else t8_strict
        answers, load = json.loads(reference.read_text()), targets_of
    clips = {}
    for clip, answer in answers.items():
        try:
            clips[clip] = rule(load(answer), read(predictions / f"{clip}.txt"))
        except (OSError, ValueError):
            clips[clip] = None
    summary = {}
    for metric in ("holistic_video_miou", "avg_frame_miou") if task == "t7" else ("last_frame_miou",):
        if values := [each[metric] for each in clips.values() if each]:
            summary |= {
                f"{metric}_mean": fmean(values),
                f"{metric}_std": pstdev(values),
                f"{metric}_median": median(values),
            }
    return clips, summary

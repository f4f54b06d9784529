"""What is known of each metric and task. Any other name works too."""

from dataclasses import dataclass, field

from counterplay.core.wording import counted
from counterplay.io.svi.tasks import GOALS_TASK, TRACKS_TASK


@dataclass(frozen=True)
class Metric:
    title: str
    #: The instruments that bear on it. None stands for all that a run names.
    instruments: tuple[str, ...] | None = None
    lower_is_better: bool = False
    #: Whether it compares pictures, so that a clip without a video has no value under any protocol.
    needs_pictures: bool = False
    #: What to know wherever it is ranked.
    caution: str | None = None
    #: What a failed or missing item counts as under the strict protocol.
    lost_as: str = "0"


@dataclass(frozen=True)
class TaskFacts:
    title: str
    #: What it scores one at a time, and several of them.
    noun: str = "clip"
    nouns: str = "clips"
    #: The columns of the official mIoU table. The first is the headline.
    box_metrics: tuple[str, ...] = ()
    box_counts: tuple[str, ...] = ()
    #: Those of the feature-similarity table, each metric with its name in the summary.
    similarity_metrics: dict[str, str] = field(default_factory=dict)
    similarity_counts: tuple[str, ...] = ()
    #: A key of an official summary that tells this task, and the scorer that writes it.
    scorers: dict[str, str] = field(default_factory=dict)
    #: The split, the method, the source and the figures of each published result.
    published: tuple[tuple[str, str, str, dict[str, float]], ...] = ()

    def counted(self, count: int) -> str:
        return counted(count, self.noun, self.nouns)


OFFICIAL_TRACKER = {"detector": "SVI-Bench YOLOX-X", "tracker": "SVI-Bench MixSort"}

OFFICIAL_JUDGE = "SVI-Bench LLaVA-Qwen"
_BOXES = ("detector", "tracker")
_SIGLIP = (*_BOXES, "embedder", "footage")
_PIXELS = ("footage", "crop")

#: CourtSI's, in the order of its report.
SPATIAL_CATEGORIES = {
    "distance_measurement_camera_object": "Distance, camera to object",
    "distance_measurement_height": "Height",
    "distance_measurement_object_line": "Distance, object to line",
    "distance_measurement_object_object": "Distance, object to object",
    "spatial_counting_ball": "Counting, ball",
    "spatial_counting_player": "Counting, players",
    "localization": "Localisation",
    "relational_reasoning_ball_zone": "Relation, ball and zone",
    "relational_reasoning_ball_player": "Relation, ball and player",
    "relational_reasoning_camera_player": "Relation, camera and player",
    "relational_reasoning_player_zone": "Relation, player and zone",
    "relational_reasoning_player_player": "Relation, player and player",
    "relational_reasoning_player_line": "Relation, player and line",
}

#: T1's, the headline first.
CAPTION_SCALES = {
    "final_holistic_score": "Holistic score",
    "action_accuracy": "Actions",
    "identity_accuracy": "Identities",
    "causality_outcome": "Outcomes",
    "spatial_understanding": "Places",
    "temporal_understanding": "Order",
    "contextual_details": "Context",
}
#: Those of T3's recalls that get a table, the headline first.
RANKED_RECALLS = {f"R@{most}": most for most in (10, 1, 100)}

#: The parts of `realism`, each with its title.
REALISM_PARTS = {
    f"realism_{title.lower()}": title
    for title in ("Motion", "Gait", "Footing", "Bodies", "Kits", "Presence", "Ball", "Flicker")
}

#: One figure for a whole run, and the key of the summary that has its backbone, interval and counts.
FRECHET, FRECHET_DETAILS = "frechet_distance", "frechet"
_NOT_FVD = (
    "The Fréchet distance is one figure for all clips, with a jackknife interval. It depends on the backbone "
    "and the number of clips, and is not comparable with a published FVD."
)
_NOT_VBENCH = (
    "A frozen video has the best subject consistency and motion smoothness, so read them beside the "
    "ceiling's. They are not comparable with VBench's figures."
)
_LAST = "last among its candidates"

#: In the order shown, so the first that a run has is its headline.
METRICS = {
    "holistic_video_miou": Metric("Video mIoU", _BOXES),
    "last_frame_miou": Metric("Last-frame mIoU", _BOXES),
    "realism": Metric("Realism", ("realism",), needs_pictures=True),
    "avg_frame_miou": Metric("Per-frame mIoU", _BOXES),
    "goal_accuracy": Metric("Goal accuracy", ("judge", "questions")),
    "macro_accuracy": Metric("Goal accuracy, macro", ("judge", "questions")),
    "iou_gated_siglip_mean": Metric("Feature similarity", _SIGLIP),
    "siglip_sim": Metric("Feature similarity", _SIGLIP),
    "gt_box_siglip_mean": Metric("Feature similarity at the asked box", _SIGLIP),
    "detection_rate": Metric("Detection rate", _BOXES),
    "hota": Metric("HOTA", _BOXES),
    "mota": Metric("MOTA", _BOXES),
    "idf1": Metric("IDF1", _BOXES),
    "lpips_players": Metric("LPIPS, players", ("lpips", *_PIXELS), lower_is_better=True, needs_pictures=True),
    "lpips_background": Metric(
        "LPIPS, background", ("lpips", *_PIXELS), lower_is_better=True, needs_pictures=True
    ),
    "psnr_players": Metric("PSNR, players", _PIXELS, needs_pictures=True),
    "psnr_background": Metric("PSNR, background", _PIXELS, needs_pictures=True),
    "ssim_players": Metric("SSIM, players", _PIXELS, needs_pictures=True),
    "ssim_background": Metric("SSIM, background", _PIXELS, needs_pictures=True),
    FRECHET: Metric(
        "Fréchet distance",
        ("video_backbone", "footage"),
        lower_is_better=True,
        needs_pictures=True,
        caution=_NOT_FVD,
    ),
    "subject_consistency": Metric(
        "Subject consistency", ("frame_backbone", "footage"), needs_pictures=True, caution=_NOT_VBENCH
    ),
    "motion_smoothness": Metric(
        "Motion smoothness", ("interpolator", "footage"), needs_pictures=True, caution=_NOT_VBENCH
    ),
    "limb_motion": Metric("Limb motion", (*_BOXES, *_PIXELS), needs_pictures=True),
    **{
        part: Metric(f"Realism, {title}", ("realism",), needs_pictures=True)
        for part, title in REALISM_PARTS.items()
    },
    **{scale: Metric(title) for scale, title in CAPTION_SCALES.items()},
    "accuracy": Metric("Accuracy"),
    **{recall: Metric(recall, lost_as=_LAST) for recall in RANKED_RECALLS},
    "MedR": Metric("Median rank", lower_is_better=True),
    "query_rank": Metric("Mean rank", lower_is_better=True, lost_as=_LAST),
    "answer_score": Metric("Judge's score"),
    "brier_score": Metric("Brier score", lower_is_better=True, lost_as="certain and wrong"),
    "l2_brier_score": Metric("L2 Brier score"),
    "ce": Metric("Calibration error", lower_is_better=True),
    "coverage_rate": Metric("Coverage"),
    "factuality": Metric("Factuality"),
    "avg_final": Metric("Writing", lost_as="1"),
    "avg_stylistic": Metric("Writing, style", lost_as="1"),
    "avg_narrative": Metric("Writing, narrative", lost_as="1"),
    "spatial_score": Metric("Overall", ()),
    **{category: Metric(title, ()) for category, title in SPATIAL_CATEGORIES.items()},
}

GOAL_METRICS = ("goal_accuracy", "macro_accuracy")

_WAN, _PAPER = "Wan 2.1, fine-tuned", "the SVI-Bench paper, arXiv 2605.31529"
#: The folders that the official scorers write.
MIOU, FEATURES, GOALS = "video_miou_results", "feature_sim", "goal_accuracy_results"

TASKS: dict[str, TaskFacts] = {
    TRACKS_TASK.name: TaskFacts(
        "Motion-conditioned generation",
        box_metrics=("holistic_video_miou", "avg_frame_miou"),
        box_counts=("total_pairs", "num_frames", "num_tracks_matched"),
        similarity_metrics={
            "iou_gated_siglip_mean": "iou_gated_siglip",
            "detection_rate": "detection_rate",
            "gt_box_siglip_mean": "gt_box_siglip",
        },
        similarity_counts=("iou_gated_num_pairs", "gt_box_num_pairs", "num_frames"),
        scorers={
            "holistic_video_miou_mean": MIOU,
            "iou_gated_siglip_mean": FEATURES,
            "gt_box_siglip_mean": FEATURES,
        },
        published=(
            ("basketball", _WAN, _PAPER, {"holistic_video_miou": 0.513}),
            ("basketball", "ATI", _PAPER, {"holistic_video_miou": 0.397}),
            ("soccer", _WAN, _PAPER, {"holistic_video_miou": 0.611}),
        ),
    ),
    GOALS_TASK.name: TaskFacts(
        "Goal-conditioned generation",
        box_metrics=("last_frame_miou",),
        box_counts=("num_gt_players", "num_matched"),
        similarity_metrics={
            "siglip_sim": "siglip",
            "last_frame_miou": "last_frame_miou",
            "detection_rate": "detection_rate",
        },
        similarity_counts=("num_gt_players", "num_matched"),
        scorers={"siglip_mean": FEATURES, "last_frame_miou_mean": MIOU, "micro_accuracy": GOALS},
        published=(
            ("basketball", _WAN, _PAPER, {"goal_accuracy": 0.502, "last_frame_miou": 0.344}),
            ("basketball", _WAN, "the SVI-Bench project page, May 2026", {"goal_accuracy": 0.356}),
            ("basketball", "MagicMotion", _PAPER, {"goal_accuracy": 0.314}),
        ),
    ),
    "t1": TaskFacts("Play description"),
    "t2": TaskFacts("Action questions", "question", "questions"),
    "t3": TaskFacts("Video retrieval", "query", "queries"),
    "t4": TaskFacts("Strategic questions", "question", "questions"),
    "t5": TaskFacts("Outcome forecasting", "question", "questions"),
    "t6": TaskFacts("Game reports", "report", "reports"),
    "t9": TaskFacts("Agentic search", "question", "questions"),
    "spatial": TaskFacts("Spatial questions", "question", "questions"),
}

#: Marks a column of the official feature-similarity files that the mIoU files have too, by other rules.
FEATURE_SIM = "feature_sim_"

COUNTS = {
    *(count for task in TASKS.values() for count in task.box_counts + task.similarity_counts),
    *("total_videos", "evaluated", "failed", "missing"),
    *("last_frame", "total_correct", "total_count", "num_question_types"),
    "random_baseline_brier",
}


def describe(metric: str) -> Metric:
    return METRICS.get(metric, Metric(metric, lost_as="the value that its run gives it"))


def facts_of(task: str) -> TaskFacts:
    """An unknown task has no title."""
    return TASKS.get(task.lower(), TaskFacts(""))


def is_ranked(metric: str) -> bool:
    return metric not in COUNTS and not metric.startswith(FEATURE_SIM)


def place(metric: str) -> int:
    """A sort key: the known metrics in their order, then the others as they come."""
    return list(METRICS).index(metric) if metric in METRICS else len(METRICS)

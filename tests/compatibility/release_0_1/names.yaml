# What the prose of Counterplay 0.1's README, docs and notebooks names (commit 8bd25c8). Never edit it.
# Python names lie under `counterplay`.

# Each name with its attributes. `name()` stands for what the function returns. The docs call all that
# the `__all__` of these packages lists public.
attributes:
  "": >-
    CounterplayError Delete Join Play Role Scene Scores SetTeam Simulation Split Swap Sweep Tracks Trial
    calibrate carry_play check_play convert_boxes diagnose draw_preview edit_play find_ball finetune_lora
    make_dataset make_questions mend_tracks mends_of positions_of read_boxes read_recording replay_recording
    run_benchmark run_demo score_method score_questions show simulate_play sweep_play track_clip train_toy
    undo_mend write_conditioning
  conditioning: Play Problem script
  conditioning.suggestion: suggest_play
  core.errors: BoxFileError VideoError
  core.progress: quietly
  courts: Calibration Court Flight calibration_of court_named flights grounded point_above
  courts.finding: find_court guess_court
  courts.flight: Flight flights grounded point_above
  courts.storage: calibration_of
  drawn: DrawnMatch
  finetune.toy.model: load_toy
  metrics: TrackingScores VideoMiou tracking_scores video_miou
  results: ClipResult Run Store read_runs
  simulate: Generator Request load_generator
  trackers: Detections Detector join_tracks load_detector
  Play: >-
    add_copy delay go_to goal hold instruct load mark move offset pace pass_to players remove save shoot swap
  Scene: size fps frame_count duration players referees teams tracks frames background frame_at
  Scores: >-
    video_miou edited_miou iou_over_time edited_iou_over_time benchmark_miou goal_distances possible_motion
  Simulation: video comparison problems scores
  Sweep: table grid videos plays player at
  Tracks: frame id box confidence role seen of at pixels players ids from_detections to_detections
  conditioning.Problem: kind player start end text
  courts.Calibration: locate project
  courts.Flight: through seen at velocity acceleration miss
  drawn.DrawnMatch: tracks mattes background calibration court_positions with_paths save
  edit_play(): play scene save observe revision
  find_ball(): tracks
  make_dataset(): folder t7 t8 skipped failed
  metrics.TrackingScores: hota mota idf1 id_switches
  results.Run: name summary
  results.Store: add add_all get list leaderboard compare data_frame write export report
  simulate.Request: first_frame background fps tracks goals prompt sport seed copies ball scene
  train_toy(): >-
    miou_before miou_after miou_shuffled miou_fast passes_official passes_fast t8_without_lora t8_with_lora
    t8_clip_without_lora t8_clip_with_lora
  Trial: path place distance nearest_defender top_speed

# Each function's leading arguments in order, and after `*` its keywords.
arguments:
  Delete: player
  Join: keep other
  Play.pass_to: self player t
  Play.save: self path scene
  Play.shoot: self spot t * flight height
  Scene: folder
  SetTeam: player team
  Split: player frame
  Swap: player other frame
  Tracks.at: self frame
  Tracks.pixels: self size
  Trial.distance: self player other at
  Trial.nearest_defender: self player at
  Trial.path: self player
  Trial.place: self player at
  Trial.top_speed: self player
  calibrate: source points * court
  carry_play: scene play
  check_play: scene play
  conditioning.script: scene play
  courts.Flight.at: self times
  courts.Flight.seen: calibration frames pixels fps
  courts.Flight.through: times points
  courts.finding.find_court: image court
  courts.finding.guess_court: image
  courts.flights: times points contacts
  courts.grounded: calibration frame body height
  courts.point_above: calibration frames pixels spots
  courts.storage.calibration_of: scene
  drawn.DrawnMatch: seed
  edit_play: scene play
  find_ball: scene points
  finetune.toy.model.load_toy: folder * lora
  finetune_lora: >-
    data output * task split sport size frames reader model from_lora rank learning_rate epochs steps
    batch_size accumulation seed gradient_checkpointing dtype device save_every validate_every val_split
    val_clips detector store
  make_dataset: videos output * sport frames detector workers cluster
  metrics.tracking_scores: reference predicted
  metrics:video_miou: reference predicted  # the colon picks the function, not the module of its name
  positions_of: scene tracks
  read_boxes: path * size override_size
  run_benchmark: task data output * generator workers cluster
  score_method: task reference * videos baseline metrics detector workers cluster
  show: scene play * at
  simulate_play: scene play output * settings score detector
  track_clip: clip output * start duration detector
  trackers.join_tracks: tracks size fps
  train_toy: output * seed steps lora_steps plays
  undo_mend: scene
  write_conditioning: scene play * output method

# Every command also takes --json.
flags:
  ball: --at --forget -o
  bench: >-
    --generator --split -o --lora --model --preset --prompt --device --seed --set --protocol --name --detector
    --store --workers --cluster
  calibrate: --points --court --at --distortion -o
  condition: -o --play --for --boxes --size --frames --source-size --from --first-frame
  convert: -o --from --to --size --first-frame
  courts: -o
  dataset: -o --sport --size --fps --frames --detector --workers --cluster
  demo: -o --detector
  doctor: ""
  edit: --play --port --no-browser
  finetune: >-
    -o --toy --task --split --sport --size --frames --reader --model --from-lora --rank --learning-rate
    --epochs --steps --batch-size --accumulation --seed --device --dtype --no-gradient-checkpointing
    --save-every --validate-every --val-split --val-clips --detector --store
  mend carry: -o
  mend delete: ""
  mend join: ""
  mend show: ""
  mend split: --at
  mend swap: --at
  mend team: ""
  mend undo: ""
  positions: -o
  preview: -o --at --play
  questions make: -o --play --per-category --seed
  questions score: --answers --judge --judge-model --name -o --store --no-store
  replay: -o --start --flip --team --pair --units --origin --y --fps
  results compare: --metric --store
  results export: -o --format --task --metric --clips --store
  results import: --name --split --store
  results list: --task --metric --store
  results remove: --store
  results report: -o --task --store
  results show: --store
  score: >-
    --reference --videos --tracks --baseline --protocol --split --fit --metrics --name --generator --setting
    --sees-real-clip --detector --tracker --embedder --judge --judge-model --questions --lpips-weights --from
    --size --first-frame -o --store --no-store --workers --cluster
  simulate: >-
    --play -o --generator --score --detector --lora --model --preset --prompt --guide --keep-source --device
    --seed --set
  sweep: --vary -o --play --player --at --no-videos
  track: -o --boxes --from --size --first-frame --start --duration --fps --preset --detector --every-frame

# The --json keys of the commands that the tests run.
keys:
  ball: found filled missing carriers points picture
  bench: id summary clips instruments settings notes
  calibrate: >-
    rms_px point_errors_px left_out error_m worst_error_m lines_px doubt replaced refined focal_px
    camera_centre principal_point distortion court frames overlay calibration
  condition: method size frames fps prompt players window notices
  preview: image
  questions make: not_asked
  results compare: comparable differences
  results import: runs
  results list: runs leaderboards
  results report: report
  score: id summary clips instruments settings notes
  simulate: video comparison problems
  sweep: table grid videos player at rows
  track: scene frames fps size players referees teams detector start other_shots

wan_settings: >-
  lora model preset steps guidance shift cache_interval prompt sport task guide guide_start guide_hold
  keep_source trained_size fps window size device dtype offload tile attention compile

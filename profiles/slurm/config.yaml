# snakemake --profile profiles/slurm. It applies beside profiles/default. See docs/cluster.md.

executor: slurm
jobs: 200
local-cores: 2
latency-wait: 60  # seconds, for a network file system

# A job that runs out of memory or time gets one more attempt, with twice as much of both.
retries: 1

# Run times are in minutes. All are sized for config/paper.yaml.
default-resources:
  cpus_per_task: 1  # every step keeps to one thread
  mem_mb: 2000 * attempt
  runtime: 15 * attempt

set-resources:
  train: &training {mem_mb: 3000 * attempt, runtime: 30 * attempt}
  train_reduced: *training
  train_children: *training
  preprocess: {mem_mb: 2000 * attempt, runtime: 240 * attempt}
  prior_sizes: {mem_mb: 3000 * attempt, runtime: 120 * attempt}

  solve: &solving {mem_mb: 1500 * attempt, runtime: 60 * attempt}
  solve_extra: *solving
  solve_child: *solving
  try_weights: *solving
  reconstruct: *solving

  # These read every solution of the sweep or of an experiment, at 1 MB each.
  speeds: &reading {mem_mb: 6000 * attempt, runtime: 60 * attempt}
  realism: *reading
  kinetics: *reading
  measure: *reading
  plot_experiment: *reading

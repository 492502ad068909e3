# snakemake --profile profiles/slurm. It applies beside profiles/default. See docs/workflow.md.

executor: slurm
jobs: 200
local-cores: 2
max-jobs-per-timespan: 10/1s
latency-wait: 60  # seconds, for a network file system

# A job that runs out of memory or time gets one more attempt, with twice as much of both.
retries: 1

# Run times are in minutes. All are sized for config/paper.yaml.
default-resources:
  cpus_per_task: 1  # every step keeps to one thread
  # A table or a figure may read every solution of the sweep, at 1 MB each.
  mem_mb: (2000 + 2 * len(input)) * attempt
  runtime: (15 + len(input) // 40) * attempt

set-resources:
  preprocess: {mem_mb: 2000 * attempt, runtime: 240 * attempt}
  train: {mem_mb: 3000 * attempt, runtime: 30 * attempt}
  solve: &solving {mem_mb: 1500 * attempt, runtime: 60 * attempt}
  track: *solving
  prior_sizes: {mem_mb: 3000 * attempt, runtime: 120 * attempt}

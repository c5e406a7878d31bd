# snakemake --profile config/profiles/slurm
# Add your account or partition with: --default-resources slurm_account=... slurm_partition=...
executor: slurm
jobs: 100
latency-wait: 60
slurm-status-command: squeue # sacct hangs on a cluster without accounting.

# squeue forgets a job after MinJobAge, and checks come up to 180 s apart. The plugin turns to sacct
# if MinJobAge is under three times this value, so it must be over 60.
slurm-init-seconds-before-status-checks: 61

# A DNS member or a search that is cancelled, or runs out of time, resumes from its checkpoint.
retries: 5

# A job takes seconds to start, so short ones travel together.
groups:
  transfer_batch: sweep
  sweep: sweep
  infer_excerpt: sweep
  transfer_fig1: display
  transfer_fig2_and_4: display
  transfer_fig3: display
  transfer_fig5: display
  transfer_fig6_and_7: display
  transfer_seeds: display
  transfer_convergence: display
  table1: display
  hybrid_fig1: display
  hybrid_fig2_and_3: display
  hybrid_example: display
  horizons_table: display
  hybrid_transfer: display
  own_comparison: display
  own_similarity: display
  recorded_tables: display
  recorded_chaos: display
  flow_statistics: summary
  cut_in_three: summary
  convergence: summary
  horizons: summary
  claims: article
  quoted_numbers: article
  typeset: article
group-components:
  display: 8
  summary: 4

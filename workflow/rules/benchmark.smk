# Both estimators and their rivals on every set at hand, in jobs that spread over a cluster.


rule benchmark_set:
    """Every approach on one set, or on one batch of a large set."""
    output:
        "<results>/benchmark/{part}/{name}-{batch}.nc",
    log:
        "<logs>/benchmark_set/{part}/{name}-{batch}.log",
    benchmark:
        "<benchmarks>/benchmark_set/{part}/{name}-{batch}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.benchmark_set()),
    params:
        part=lambda w: w.part,
        name=lambda w: w.name,
        folder=str(PLAN.folder),
        settings=batch_of,
        origin=lambda w: list(checksums(catalogue.files_of(w.name, PLAN.folder))),
        scored_by=lambda w: scoring_digests()[w.part],
        code=digest("papers.benchmark.jobs"),
    script:
        "../scripts/benchmark_set.py"


rule benchmark_part:
    """A part's scores in one file, and its tables."""
    input:
        sets=lambda w: [f"<results>/benchmark/{w.part}/{job}.nc" for job in PLAN.jobs(w.part)],
        baseline=lambda w: baseline_of(w.part),
    output:
        scores="<results>/benchmark/{part}.nc",
        table=report("<results>/tables/benchmark_{part}.md", "../report/recorded.rst", "benchmark"),
    log:
        "<logs>/benchmark_part/{part}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.benchmark.jobs", "papers.benchmark.tables"),
    script:
        "../scripts/benchmark_part.py"


rule chaos_trajectories:
    """One batch of the dysts systems."""
    input:
        stored=[PLAN.trajectories] if PLAN.trajectories else [],
    output:
        "<results>/benchmark/trajectories/{batch}.nc",
    log:
        "<logs>/chaos_trajectories/{batch}.log",
    conda:
        "../../envs/dysts.yaml"
    resources:
        **memory_and_time(lambda w: cost.chaos_batch(BENCHMARK)),
    params:
        systems=lookup("benchmark/systems", within=config),
        batch=lambda w: int(w.batch),
        batches=lookup("benchmark/batches", within=config),
        code=digest("papers.chaos_benchmark.trajectories"),
    script:
        "../scripts/chaos_trajectories.py"


rule chaos_scores:
    """One method on one batch, in all three tasks."""
    input:
        trajectories="<results>/benchmark/trajectories/{batch}.nc",
    output:
        "<results>/benchmark/{method}/{batch}.nc",
    log:
        "<logs>/chaos_scores/{method}/{batch}.log",
    benchmark:
        "<benchmarks>/chaos_scores/{method}/{batch}.tsv"
    wildcard_constraints:
        method=any_of(PLAN.methods),
    conda:
        "../../envs/benchmark.yaml"
    resources:
        **memory_and_time(lambda w: cost.chaos_batch(BENCHMARK, w.method)),
    params:
        method=lambda w: w.method,
        code=digest("papers.chaos_benchmark.scores"),
    script:
        "../scripts/chaos_scores.py"


rule chaos_benchmark:
    """All scores in one file, and their medians."""
    input:
        batches=expand(
            "<results>/benchmark/{method}/{batch}.nc",
            method=PLAN.methods,
            batch=range(BENCHMARK["batches"]),
        ),
        baseline=baseline_of("chaos"),
    output:
        scores="<results>/benchmark/chaos.nc",
        figure=figure_files("<results>/figures/chaos_benchmark", "benchmark"),
        table=report(
            "<results>/tables/chaos_benchmark.md", "../report/chaos_benchmark.rst", "benchmark"
        ),
    log:
        "<logs>/chaos_benchmark.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.chaos_benchmark.summary"),
    script:
        "../scripts/chaos_benchmark.py"

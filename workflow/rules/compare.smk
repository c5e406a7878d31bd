# The soft sensor against Inubushi & Goto's method, and against scratch and reuse.


rule score_paper_method:
    """The paper's method, on the windows and test rows of the comparison."""
    input:
        series=lambda w: target_series(w.name),
        reservoirs="<results>/transfer/reservoirs.nc",
        source=source_readout,
    output:
        "<results>/comparison/{name}/paper.nc",
    log:
        "<logs>/score_paper_method/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.reservoir_pass(config, EXPERIMENTS[w.name]["target"])),
    params:
        settings=lambda w: target_settings(w.name),
        mu=lookup("transfer/mu", within=config),
        test_rows=lookup("comparison/test_rows", within=config),
        code=digest("papers.extensions.comparison"),
    script:
        "../scripts/score_paper_method.py"


rule score_against_paper:
    """The soft sensor on the same rows, told only what a user would know."""
    input:
        source=lambda w: source_series(w.name),
        target=lambda w: target_series(w.name),
        paper="<results>/comparison/{name}/paper.nc",
    output:
        "<results>/comparison/{name}/ours-{seed}.nc",
    log:
        "<logs>/score_against_paper/{name}/{seed}.log",
    benchmark:
        "<benchmarks>/score_against_paper/{name}/{seed}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.adaptations(config, EXPERIMENTS[w.name]["samples"])),
    params:
        seed=lambda w: int(w.seed),
        source_rows=lookup("comparison/source_rows", within=config),
        code=digest("papers.extensions.comparison"),
    script:
        "../scripts/score_against_paper.py"


rule score_unseen:
    """The soft sensor against scratch and reuse, on a system that it was not designed on."""
    input:
        source=lambda w: f"<results>/series/{COMPARISON['unseen'][w.name]['source']}.nc",
        target=lambda w: f"<results>/series/{COMPARISON['unseen'][w.name]['target']}.nc",
    output:
        "<results>/comparison/{name}/unseen-{seed}.nc",
    log:
        "<logs>/score_unseen/{name}/{seed}.log",
    benchmark:
        "<benchmarks>/score_unseen/{name}/{seed}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(
            lambda w: cost.adaptations(config, COMPARISON["unseen"][w.name]["windows"])
        ),
    params:
        settings=lookup("comparison/unseen/{name}", within=config),
        seed=lambda w: int(w.seed),
        source_rows=lookup("comparison/source_rows", within=config),
        test_rows=lookup("comparison/test_rows", within=config),
        code=digest("papers.extensions.comparison"),
    script:
        "../scripts/score_unseen.py"


rule comparison:
    """All cases and seeds, summarised."""
    input:
        **{
            name: [
                f"<results>/comparison/{name}/{stage}-{s}.nc" for s in range(COMPARISON["seeds"])
            ]
            for stage, key in (("ours", "experiments"), ("unseen", "unseen"))
            for name in COMPARISON[key]
        },
    output:
        "<results>/comparison/summary.nc",
    log:
        "<logs>/comparison.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.extensions.comparison"),
    script:
        "../scripts/comparison.py"


rule similarity:
    """How well the similarity measure predicts the gain from transfer, over Lorenz targets."""
    output:
        "<results>/comparison/similarity.nc",
    log:
        "<logs>/similarity.log",
    benchmark:
        "<benchmarks>/similarity.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(
            lambda w: cost.adaptations(
                config, len(COMPARISON["similarity"]["rho"]) * COMPARISON["similarity"]["windows"]
            )
        ),
    params:
        settings=lookup("comparison/similarity", within=config),
        source_rows=lookup("comparison/source_rows", within=config),
        code=digest("papers.extensions.similarity"),
    script:
        "../scripts/similarity.py"


rule own_comparison:
    """Each method's error, and the band's coverage."""
    input:
        summary="<results>/comparison/summary.nc",
    output:
        figure=pdf_and_png("<results>/figures/own_comparison", "compare"),
        table=report("<results>/tables/comparison.md", "../report/comparison.rst", "compare"),
    log:
        "<logs>/own_comparison.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.extensions.figures"),
    script:
        "../scripts/own_comparison.py"


rule own_similarity:
    """Similarity and gain against ρ."""
    input:
        result="<results>/comparison/similarity.nc",
    output:
        pdf_and_png("<results>/figures/own_similarity", "compare"),
    log:
        "<logs>/own_similarity.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.extensions.figures"),
    script:
        "../scripts/own_similarity.py"

# The verdicts on both papers' claims, and the article.


rule claims:
    """Judge each claim whose experiment was run at the paper's settings."""
    input:
        **named("sweep_{name}", "<results>/transfer/{name}/sweep.nc", name=EXPERIMENTS),
        **{
            f"single_{name}": f"<results>/transfer/{name}/single_sample.nc"
            for name in ("lorenz32", "turbulence")
            if name in EXPERIMENTS
        },
        **named("convergence_{n}", "<results>/transfer/sources/{n}/convergence.nc", n=SOURCES),
        **named("flow_{name}", "<results>/turbulence/{name}/statistics.nc", name=NAMED_FLOWS),
        **named("horizons_{n}", "<results>/forecast/{n}/horizons.nc", n=FORECAST["experiments"]),
    output:
        report("<results>/claims.json", "../report/claims.rst", "paper"),
    log:
        "<logs>/claims.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        config={key: config[key] for key in ("series", "transfer", "forecast")},
        code=digest("papers.claims"),
    script:
        "../scripts/claims.py"


rule recorded_tables:
    """One part of the benchmark, from the scores in resources/benchmarks."""
    input:
        scores=lambda w: record_of(w.part),
    output:
        cases=report("<results>/tables/recorded_{part}.md", "../report/recorded.rst", "paper"),
        summary=report(
            "<results>/tables/recorded_{part}_summary.md", "../report/recorded.rst", "paper"
        ),
    log:
        "<logs>/recorded_tables/{part}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.benchmark.tables"),
    script:
        "../scripts/recorded_tables.py"


rule recorded_chaos:
    """The forecaster on the dysts systems, from the scores in resources/benchmarks."""
    input:
        chaos=record_of("chaos"),
    output:
        table=report("<results>/tables/recorded_chaos.md", "../report/recorded_chaos.rst", "paper"),
        figure=figure_files("<results>/figures/recorded_valid_times", "paper"),
    log:
        "<logs>/recorded_chaos.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.extensions.recorded"),
    script:
        "../scripts/recorded_chaos.py"


rule quoted_numbers:
    """Everything that the article's text quotes."""
    input:
        **named("sweep_{name}", "<results>/transfer/{name}/sweep.nc", name=EXPERIMENTS),
        **named("flow_{name}", "<results>/turbulence/{name}/statistics.nc", name=NAMED_FLOWS),
        **named("horizons_{n}", "<results>/forecast/{n}/horizons.nc", n=FORECAST["experiments"]),
        **named(
            "adaptation_{name}_{model}",
            "<results>/forecast/{name}/adaptation/{model}.nc",
            name=FORECAST["adaptation"]["targets"],
            model=FORECAST["adaptation"]["models"],
        ),
        **comparisons("comparison_"),
        sensor=[record_of("identification"), record_of("transfer")],
        forecaster=[record_of("forecasting"), record_of("forecast_transfer")],
        chaos=record_of("chaos"),
        fields=record_of("fields"),
        similarity="<results>/comparison/similarity.nc",
        claims="<results>/claims.json",
    output:
        "<results>/numbers.json",
    log:
        "<logs>/quoted_numbers.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.quoted"),
    script:
        "../scripts/quoted_numbers.py"


rule typeset:
    """The article."""
    input:
        manuscript=sorted(ROOT.glob("paper/*.*"), key=lambda file: (file.stem != "paper", file)),
        quoted=["<results>/claims.json", "<results>/numbers.json"],
        displays=in_the_article(".pdf", ".md"),
        captions=sorted(ROOT.glob("workflow/report/*.rst")),
    output:
        report("<results>/paper.pdf", "../report/paper.rst", "paper"),
    log:
        "<logs>/typeset.log",
    conda:
        "../../envs/paper.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.article"),
    script:
        "../scripts/typeset.py"


rule check_manual:
    """Fail unless the figures in the README and docs/ are the workflow's."""
    input:
        pages=[ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))],
        numbers="<results>/numbers.json",
        tables=in_the_article(".md"),
    output:
        "<results>/manual.txt",
    log:
        "<logs>/check_manual.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.manual"),
    script:
        "../scripts/check_manual.py"


rule check_records:
    """Fail unless the present code made the scores in resources/benchmarks."""
    input:
        records=[record_of(part) for part in scoring_digests()],
    output:
        "<results>/records.txt",
    log:
        "<logs>/check_records.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        digests=scoring_digests(),
        code=digest("papers.benchmark.records"),
    script:
        "../scripts/check_records.py"

# The method for users' data: on their files, and against the paper's method.


rule fit_own_data:
    input:
        lambda w: obtainable(w.name, OWN[w.name].sources + OWN[w.name].targets),
    output:
        model=FILES.own("{name}", "model.nc"),
        sweep=FILES.own("{name}", "sweep.nc"),
        pdf=FILES.own("{name}", "fit.pdf"),
        png=FILES.own("{name}", "fit.png"),
        summary=FILES.own("{name}", "fit.txt"),
    log:
        FILES.log("fit_own_data/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.user_files(OWN[w.name].sources + OWN[w.name].targets)),
    params:
        options=lambda w: OWN[w.name].fit_options(),
        code=code.digest("cli.fit"),
    shell:
        FIT


rule predict_own_data:
    input:
        model=FILES.own("{name}", "model.nc"),
        recording=lambda w: obtainable(w.name, [OWN[w.name].predictions()[w.file]]),
    output:
        FILES.own("{name}", "predictions/{file}.csv"),
    log:
        FILES.log("predict_own_data/{name}/{file}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.user_files([OWN[w.name].predictions()[w.file]])),
    params:
        options=lambda w: OWN[w.name].time_option(),
        code=code.digest("cli.predict"),
    shell:
        PREDICT


rule score_paper_method:
    """The paper's method, on the windows and test rows of the comparison."""
    input:
        series=target_of,
        reservoirs=rules.reservoirs.output[0],
        source=source_of,
    output:
        FILES.comparison("{name}/paper"),
    log:
        FILES.log("score_paper_method/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.reservoir_pass(CONFIG, EXPERIMENTS[w.name]["target"])),
    params:
        call=lambda w: call(
            "experiments.comparison:score_paper_method",
            mu=TRANSFER["mu"],
            test_rows=COMPARISON["test_rows"],
            **target_settings(w),
        ),
        inputs=named_inputs,
    shell:
        STEP


rule score_against_paper:
    """Our method, told only what a user would know."""
    input:
        source=lambda w: FILES.series(SOURCES[EXPERIMENTS[w.name]["source"]]["series"]),
        target=target_of,
        paper=FILES.comparison("{name}/paper"),
    output:
        FILES.comparison("{name}/ours-{seed}"),
    log:
        FILES.log("score_against_paper/{name}/{seed}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.adaptations(CONFIG, EXPERIMENTS[w.name]["samples"])),
    params:
        call=lambda w: call(
            "experiments.comparison:score_ours",
            seed=int(w.seed),
            source_rows=COMPARISON["source_rows"],
        ),
        inputs=named_inputs,
    shell:
        STEP


rule score_unseen:
    """Our method against scratch and reuse, on a system that it was not designed on."""
    input:
        source=lambda w: FILES.series(COMPARISON["unseen"][w.name]["source"]),
        target=lambda w: FILES.series(COMPARISON["unseen"][w.name]["target"]),
    output:
        FILES.comparison("{name}/unseen-{seed}"),
    log:
        FILES.log("score_unseen/{name}/{seed}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.adaptations(CONFIG, COMPARISON["unseen"][w.name]["windows"])),
    params:
        call=lambda w: call(
            "experiments.comparison:score_unseen",
            seed=int(w.seed),
            **only(COMPARISON, "source_rows", "test_rows"),
            **only(COMPARISON["unseen"][w.name], "inputs", "output", "window_rows", "windows"),
        ),
        inputs=named_inputs,
    shell:
        STEP


rule comparison:
    """All cases and seeds, summarised."""
    input:
        **comparison_inputs(CONFIG, FILES),
    output:
        FILES.comparison("summary"),
    log:
        FILES.log("comparison"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.comparison:summarise"),
        inputs=named_inputs,
    shell:
        STEP


rule similarity:
    """How well the similarity measure foretells the gain."""
    output:
        FILES.comparison("similarity"),
    log:
        FILES.log("similarity"),
    conda:
        SCIENCE
    resources:
        **asking(
            lambda w: costs.adaptations(
                CONFIG, len(COMPARISON["similarity"]["rho"]) * COMPARISON["similarity"]["windows"]
            )
        ),
    params:
        call=call(
            "experiments.similarity:over_rho",
            source_rows=COMPARISON["source_rows"],
            **COMPARISON["similarity"],
        ),
        inputs=named_inputs,
    shell:
        STEP

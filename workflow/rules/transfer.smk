# Inubushi & Goto: source training, per-sample transfer and the μ-sweep.


rule reservoirs:
    """Draw the reservoirs that every experiment shares."""
    output:
        f"{FILES.root}/transfer/reservoirs.nc",
    log:
        FILES.log("reservoirs"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.reservoirs:draw", **TRANSFER["reservoir"]),
        inputs=named_inputs,
    shell:
        STEP


rule train_source:
    """Eq. 1."""
    input:
        series=lambda w: FILES.series(SOURCES[w.name]["series"]),
        reservoirs=rules.reservoirs.output[0],
    output:
        FILES.source("{name}", "readout"),
    log:
        FILES.log("train_source/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.reservoir_pass(CONFIG, SOURCES[w.name]["series"])),
    params:
        call=lambda w: call("experiments.transfer:train_source", **source_settings(w)),
        inputs=named_inputs,
    shell:
        STEP


rule reduce_test:
    """One pass over the test data, which then scores any readout."""
    input:
        series=target_of,
        reservoirs=rules.reservoirs.output[0],
    output:
        FILES.transfer("{name}", "test"),
    log:
        FILES.log("reduce_test/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.reservoir_pass(CONFIG, EXPERIMENTS[w.name]["target"])),
    params:
        call=lambda w: call("experiments.transfer:reduce_test", **target_settings(w)),
        inputs=named_inputs,
    shell:
        STEP


rule transfer_batch:
    """Eq. 3, for a batch of training windows."""
    input:
        series=target_of,
        reservoirs=rules.reservoirs.output[0],
        source=source_of,
        test=FILES.transfer("{name}", "test"),
    output:
        FILES.transfer("{name}", "batches/{first}"),
    log:
        FILES.log("transfer_batch/{name}/{first}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.reservoir_pass(CONFIG, EXPERIMENTS[w.name]["target"])),
    params:
        call=lambda w: call(
            "experiments.transfer:transfer_batch",
            first=int(w.first),
            count=TRANSFER["batch_size"],
            mu=TRANSFER["mu"],
        ),
        inputs=named_inputs,
    shell:
        STEP


rule sweep:
    """Median and quartiles against μ."""
    input:
        batches=batches_of,
        source=source_of,
        test=FILES.transfer("{name}", "test"),
    output:
        FILES.transfer("{name}", "sweep"),
    log:
        FILES.log("sweep/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.sweep:aggregate"),
        inputs=named_inputs,
    shell:
        STEP


rule infer_excerpt:
    """Inferred time series, two windows long."""
    input:
        series=target_of,
        reservoirs=rules.reservoirs.output[0],
        test=FILES.transfer("{name}", "test"),
        sweep=FILES.transfer("{name}", "sweep"),
        batches=batches_of,
    output:
        FILES.transfer("{name}", "excerpt"),
    log:
        FILES.log("infer_excerpt/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=lambda w: call(
            "experiments.transfer:infer_excerpt", length=2 * EXPERIMENTS[w.name]["window"]
        ),
        inputs=named_inputs,
    shell:
        STEP


rule cut_in_three:
    """Section V."""
    input:
        series=target_of,
        reservoirs=rules.reservoirs.output[0],
        source=source_of,
    output:
        FILES.transfer("{name}", "single_sample"),
    log:
        FILES.log("cut_in_three/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=lambda w: call(
            "experiments.transfer:cut_in_three",
            window=EXPERIMENTS[w.name]["window"],
            mu=TRANSFER["mu"],
        ),
        inputs=named_inputs,
    shell:
        STEP


rule convergence:
    """Appendix A."""
    input:
        series=lambda w: FILES.series(SOURCES[w.name]["series"]),
        reservoirs=rules.reservoirs.output[0],
    output:
        FILES.source("{name}", "convergence"),
    log:
        FILES.log("convergence/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.reservoir_pass(CONFIG, SOURCES[w.name]["series"])),
    params:
        call=lambda w: call("experiments.convergence:correlations", **source_settings(w)),
        inputs=named_inputs,
    shell:
        STEP

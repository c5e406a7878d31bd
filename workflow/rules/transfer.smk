# Inubushi & Goto: source training, transfer for each window, and the sweep over μ.


rule reservoirs:
    """Draw the reservoirs that every experiment shares."""
    output:
        "<results>/transfer/reservoirs.nc",
    log:
        "<logs>/reservoirs.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        settings=lookup("transfer/reservoir", within=config),
        code=digest("papers.inubushi_goto.reservoirs"),
    script:
        "../scripts/reservoirs.py"


rule train_source:
    """Fit the source readout (Inubushi & Goto, Eq. 1)."""
    input:
        series=lambda w: f"<results>/series/{SOURCES[w.name]['series']}.nc",
        reservoirs="<results>/transfer/reservoirs.nc",
    output:
        "<results>/transfer/sources/{name}/readout.nc",
    log:
        "<logs>/train_source/{name}.log",
    benchmark:
        "<benchmarks>/train_source/{name}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.reservoir_pass(config, SOURCES[w.name]["series"])),
    params:
        settings=lookup("transfer/sources/{name}", within=config),
        code=digest("papers.inubushi_goto.transfer"),
    script:
        "../scripts/train_source.py"


rule reduce_test:
    """One pass over the test data, which then scores any readout."""
    input:
        series=lambda w: target_series(w.name),
        reservoirs="<results>/transfer/reservoirs.nc",
    output:
        "<results>/transfer/{name}/test.nc",
    log:
        "<logs>/reduce_test/{name}.log",
    benchmark:
        "<benchmarks>/reduce_test/{name}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.reservoir_pass(config, EXPERIMENTS[w.name]["target"])),
    params:
        settings=lambda w: target_settings(w.name),
        code=digest("papers.inubushi_goto.transfer"),
    script:
        "../scripts/reduce_test.py"


rule transfer_batch:
    """Transfer at every μ (Inubushi & Goto, Eq. 3), for a batch of training windows."""
    input:
        series=lambda w: target_series(w.name),
        reservoirs="<results>/transfer/reservoirs.nc",
        source=source_readout,
        test="<results>/transfer/{name}/test.nc",
    output:
        "<results>/transfer/{name}/batches/{first}.nc",
    log:
        "<logs>/transfer_batch/{name}/{first}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.reservoir_pass(config, EXPERIMENTS[w.name]["target"])),
    params:
        first=lambda w: int(w.first),
        batch_size=lookup("transfer/batch_size", within=config),
        mu=lookup("transfer/mu", within=config),
        code=digest("papers.inubushi_goto.transfer"),
    script:
        "../scripts/transfer_batch.py"


rule sweep:
    """The median test error and its quartiles, against μ."""
    input:
        batches=transfer_batches,
        source=source_readout,
        test="<results>/transfer/{name}/test.nc",
    output:
        "<results>/transfer/{name}/sweep.nc",
    log:
        "<logs>/sweep/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.inubushi_goto.sweep"),
    script:
        "../scripts/sweep.py"


rule infer_excerpt:
    """What each window's readout infers on the start of the test data."""
    input:
        series=lambda w: target_series(w.name),
        reservoirs="<results>/transfer/reservoirs.nc",
        test="<results>/transfer/{name}/test.nc",
        sweep="<results>/transfer/{name}/sweep.nc",
        batches=transfer_batches,
    output:
        "<results>/transfer/{name}/excerpt.nc",
    log:
        "<logs>/infer_excerpt/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.inubushi_goto.transfer"),
    script:
        "../scripts/infer_excerpt.py"


rule cut_in_three:
    """Estimate the best μ from one sample (Inubushi & Goto, section V)."""
    input:
        series=lambda w: target_series(w.name),
        reservoirs="<results>/transfer/reservoirs.nc",
        source=source_readout,
    output:
        "<results>/transfer/{name}/single_sample.nc",
    log:
        "<logs>/cut_in_three/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        window=lookup("transfer/experiments/{name}/window", within=config),
        mu=lookup("transfer/mu", within=config),
        code=digest("papers.inubushi_goto.transfer"),
    script:
        "../scripts/cut_in_three.py"


rule convergence:
    """The sampling error of the training averages (Inubushi & Goto, Appendix A)."""
    input:
        series=lambda w: f"<results>/series/{SOURCES[w.name]['series']}.nc",
        reservoirs="<results>/transfer/reservoirs.nc",
    output:
        "<results>/transfer/sources/{name}/convergence.nc",
    log:
        "<logs>/convergence/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.reservoir_pass(config, SOURCES[w.name]["series"])),
    params:
        settings=lookup("transfer/sources/{name}", within=config),
        code=digest("papers.inubushi_goto.convergence"),
    script:
        "../scripts/convergence.py"

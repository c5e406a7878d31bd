# Lesjak & Doan: prediction horizons, the search, and transfer for forecasters.


rule horizon_batch:
    """Train and test one kind of forecaster at every size, for a batch of reservoirs."""
    input:
        series=forecast_series,
    output:
        "<results>/forecast/{name}/batches/{model}-{first}.nc",
    log:
        "<logs>/horizon_batch/{name}/{model}-{first}.log",
    benchmark:
        "<benchmarks>/horizon_batch/{name}/{model}-{first}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(
            lambda w: cost.forecast_fits(config, w.name, FORECAST["batch_size"], FORECAST["sizes"])
        ),
    params:
        settings=lambda w: forecaster(w.name, w.model),
        protocol=lookup("forecast/protocol", within=config),
        sizes=sorted(FORECAST["sizes"]),
        realizations=lambda w: list(
            range(int(w.first), FORECAST["realizations"])[: FORECAST["batch_size"]]
        ),
        code=digest("papers.lesjak_doan.horizons"),
    script:
        "../scripts/horizon_batch.py"


rule horizons:
    """The horizons of all forecasters of one experiment, and of its reduced model alone."""
    input:
        unpack(horizon_batches),
        series=forecast_series,
    output:
        "<results>/forecast/{name}/horizons.nc",
    log:
        "<logs>/horizons/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        protocol=lookup("forecast/protocol", within=config),
        modes=lookup("forecast/experiments/{name}/modes", within=config),
        code=digest("papers.lesjak_doan.horizons"),
    script:
        "../scripts/horizons.py"


rule example_forecast:
    """One forecast by each model."""
    input:
        series=forecast_series,
    output:
        "<results>/forecast/{name}/example.nc",
    log:
        "<logs>/example_forecast/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.forecast_fits(config, w.name, 3)),
    params:
        settings=lookup("forecast/experiments/{name}", within=config),
        protocol=lookup("forecast/protocol", within=config),
        size=lookup("forecast/tuning_size", within=config),
        seed=lookup("forecast/seed", within=config),
        code=digest("papers.lesjak_doan.horizons"),
    script:
        "../scripts/example_forecast.py"


rule adapt_forecaster:
    """Scratch, reuse and transfer on a neighbouring system."""
    input:
        series=forecast_series,
        target=lambda w: f"<results>/series/{FORECAST['adaptation']['targets'][w.name]}.nc",
    output:
        "<results>/forecast/{name}/adaptation/{model}.nc",
    log:
        "<logs>/adapt_forecaster/{name}/{model}.log",
    benchmark:
        "<benchmarks>/adapt_forecaster/{name}/{model}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.forecaster_adaptations(config, w.name)),
    params:
        settings=lambda w: forecaster(w.name, w.model),
        protocol=lookup("forecast/protocol", within=config),
        size=lookup("forecast/tuning_size", within=config),
        lengths=sorted(FORECAST["adaptation"]["lengths"]),
        realizations=lookup("forecast/adaptation/realizations", within=config),
        code=digest("papers.extensions.forecast_transfer"),
    script:
        "../scripts/adapt_forecaster.py"


rule search_hyperparameters:
    """Lesjak & Doan's search (section 2.1), or our wider one. It resumes from a journal."""
    input:
        series=forecast_series,
    output:
        "<results>/forecast/{name}/search/{model}-{kind}.nc",
    log:
        "<logs>/search/{name}/{model}-{kind}.log",
    benchmark:
        "<benchmarks>/search/{name}/{model}-{kind}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.forecast_fits(config, w.name, 200)),
    params:
        settings=lambda w: forecaster(w.name, w.model),
        protocol=lookup("forecast/protocol", within=config),
        size=lookup("forecast/tuning_size", within=config),
        kind="{kind}",
        steps=lookup("forecast/search/steps", within=config),
        realizations=lookup("forecast/realizations", within=config),
        results=subpath(output[0], ancestor=4),
        code=digest("papers.lesjak_doan.search"),
    script:
        "../scripts/search_hyperparameters.py"

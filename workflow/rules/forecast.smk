# Lesjak & Doan: prediction horizons, the search, and transfer for forecasters.


rule horizon_batch:
    """Train and test one kind of forecaster, for a batch of realizations."""
    input:
        series=lambda w: FORECAST.series(w.name),
    output:
        FILES.forecast("{name}", "batches/{model}-{first}"),
    log:
        FILES.log("horizon_batch/{name}/{model}-{first}"),
    conda:
        SCIENCE
    resources:
        **asking(
            lambda w: costs.forecast_fits(
                CONFIG, w.name, FORECAST.config["sizes"], FORECAST.config["batch_size"]
            )
        ),
    params:
        call=lambda w: call(
            "experiments.forecast:horizon_batch", **FORECAST.batch(w.name, w.model, int(w.first))
        ),
        inputs=named_inputs,
    shell:
        STEP


rule horizons:
    """All forecasters of one experiment, and its reduced model alone."""
    input:
        unpack(lambda w: FORECAST.batch_files(w.name)),
        series=lambda w: FORECAST.series(w.name),
    output:
        FILES.forecast("{name}", "horizons"),
    log:
        FILES.log("horizons/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=lambda w: call("experiments.forecast:gather", **FORECAST.shared(w.name)),
        inputs=named_inputs,
    shell:
        STEP


rule example_forecast:
    """One forecast by each model."""
    input:
        series=lambda w: FORECAST.series(w.name),
    output:
        FILES.forecast("{name}", "example"),
    log:
        FILES.log("example_forecast/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.forecast_fits(CONFIG, w.name, [FORECAST.config["tuning_size"]], 3)),
    params:
        call=lambda w: call("experiments.forecast:example", **FORECAST.example(w.name)),
        inputs=named_inputs,
    shell:
        STEP


rule adapt_forecaster:
    """Scratch, reuse and transfer on a neighbouring system."""
    input:
        source=lambda w: FORECAST.series(w.name),
        target=lambda w: FILES.series(CONFIG["forecast"]["adaptation"]["targets"][w.name]),
    output:
        FILES.forecast("{name}", "adaptation/{model}"),
    log:
        FILES.log("adapt_forecaster/{name}/{model}"),
    conda:
        SCIENCE
    resources:
        **asking(
            lambda w: costs.forecast_fits(
                CONFIG, w.name, [FORECAST.config["tuning_size"]], FORECAST.adaptation_fits
            )
        ),
    params:
        call=lambda w: call(
            "experiments.forecast_adaptation:adapt", **FORECAST.adaptation(w.name, w.model)
        ),
        inputs=named_inputs,
    shell:
        STEP


rule search_hyperparameters:
    """Section 2.1, or the wider search. Its journal, which is no declared output, lets it resume."""
    input:
        series=lambda w: FORECAST.series(w.name),
    output:
        FILES.forecast("{name}", "search/{model}-{kind}"),
    log:
        FILES.log("search/{name}/{model}-{kind}"),
    conda:
        SCIENCE
    resources:
        **asking(
            lambda w: costs.forecast_fits(CONFIG, w.name, [FORECAST.config["tuning_size"]], 200)
        ),
    params:
        call=lambda w: call(
            "experiments.forecast_search:search", **FORECAST.search(w.name, w.model, w.kind)
        ),
        inputs=named_inputs,
    shell:
        STEP

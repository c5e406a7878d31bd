# The soft sensor and the forecaster on the user's files.


rule fit_own_data:
    """The same as `echoshift fit`."""
    input:
        source=lambda w: own_files(w.name, "source"),
        target=lambda w: own_files(w.name, "target"),
        test=lambda w: own_files(w.name, "test"),
    output:
        model="<results>/own_data/{name}/model.nc",
        sweep="<results>/own_data/{name}/sweep.nc",
        plots=["<results>/own_data/{name}/fit.pdf", "<results>/own_data/{name}/fit.png"],
        summary="<results>/own_data/{name}/fit.txt",
    log:
        "<logs>/fit_own_data/{name}.log",
    benchmark:
        "<benchmarks>/fit_own_data/{name}.tsv"
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.user_files(own_files(w.name, "source", "target"))),
    params:
        settings=lambda w: own_settings(w.name, but="predict"),
        checksums=lambda w: checksums(own_files(w.name, "source", "target", "test")),
        code=digest("estimators.from_files"),
    script:
        "../scripts/fit_own_data.py"


rule predict_own_data:
    """The same as `echoshift predict`."""
    input:
        model="<results>/own_data/{name}/model.nc",
        recording=lambda w: files_to_predict(w.name)[w.file],
    output:
        "<results>/own_data/{name}/predictions/{file}.{suffix,csv|nc}",
    log:
        "<logs>/predict_own_data/{name}/{file}.{suffix}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.user_files([files_to_predict(w.name)[w.file]])),
    params:
        reading=lambda w: {k: v for k, v in OWN_DATA[w.name].items() if k in READING},
        checksums=lambda w: checksums(files_to_predict(w.name)[w.file]),
        code=digest("estimators.from_files"),
    script:
        "../scripts/predict_own_data.py"


rule forecast_own_data:
    """The same as `echoshift forecast`."""
    input:
        file=lambda w: OWN_DATA[w.name]["forecast"],
        source=lambda w: own_files(w.name, "source"),
        test=lambda w: own_files(w.name, "test"),
    output:
        forecast="<results>/own_data/{name}/forecast.csv",
        model="<results>/own_data/{name}/forecaster.nc",
        plots=expand("<results>/own_data/{{name}}/forecast.{kind}", kind=["pdf", "png"]),
        summary="<results>/own_data/{name}/forecast.txt",
    log:
        "<logs>/forecast_own_data/{name}.log",
    benchmark:
        "<benchmarks>/forecast_own_data/{name}.tsv"
    wildcard_constraints:
        name=any_of(OWN_DATA, but=OWN_FIELDS),
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.user_forecast(own_files(w.name, "forecast", "source"))),
    params:
        settings=lambda w: own_settings(w.name, but="forecast"),
        checksums=lambda w: checksums(own_files(w.name, "forecast", "source", "test")),
        code=digest("estimators.from_files"),
    script:
        "../scripts/forecast_own_data.py"


use rule forecast_own_data as forecast_own_field with:
    output:
        forecast="<results>/own_data/{name}/forecast.nc",
        model="<results>/own_data/{name}/forecaster.nc",
        plots=expand("<results>/own_data/{{name}}/forecast.{kind}", kind=["pdf", "png"]),
        summary="<results>/own_data/{name}/forecast.txt",
    wildcard_constraints:
        name=any_of(OWN_FIELDS),

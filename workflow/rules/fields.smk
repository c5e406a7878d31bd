# Transfer for fields. The article prints the scores that `make record` has kept of these jobs.


rule field_plane:
    """A DNS that records one plane. Its checkpoint is no output, which a restart would delete."""
    output:
        "<results>/fields/{name,source|target}.nc",
    log:
        "<logs>/field_plane/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.field_experiment()),
    params:
        name=lambda w: w.name,
        checkpoints=lambda w, output: f"{Path(output[0]).parents[1]}/checkpoints/field_plane",
        code=digest("papers.fields.flows"),
    script:
        "../scripts/field_plane.py"


rule rebuild_plane:
    """The plane from probes, with and without the source, beside linear estimation."""
    input:
        source="<results>/fields/source.nc",
        target="<results>/fields/target.nc",
    output:
        "<results>/fields/plane_scores.nc",
    log:
        "<logs>/rebuild_plane.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.field_experiment()),
    params:
        scored_by=lambda w: scoring_digests()["fields"],
        code=digest("papers.fields.scores"),
    script:
        "../scripts/rebuild_plane.py"


rule transfer_local_model:
    """A local model of a short line, on a long one and on one with dispersion."""
    output:
        "<results>/fields/kuramoto_scores.nc",
    log:
        "<logs>/transfer_local_model.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.field_experiment()),
    params:
        scored_by=lambda w: scoring_digests()["fields"],
        code=digest("papers.fields.scores"),
    script:
        "../scripts/transfer_local_model.py"


rule field_scores:
    """Both experiments' scores in one file."""
    input:
        sets=expand("<results>/fields/{name}_scores.nc", name=["kuramoto", "plane"]),
    output:
        "<results>/benchmark/fields.nc",
    log:
        "<logs>/field_scores.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.benchmark.jobs"),
    script:
        "../scripts/field_scores.py"


rule recorded_fields:
    """Their tables, from the scores in resources/benchmarks."""
    input:
        scores=record_of("fields"),
    output:
        kuramoto=report("<results>/tables/fields_line.md", "../report/fields_line.rst", "paper"),
        plane=report("<results>/tables/fields_plane.md", "../report/fields_plane.rst", "paper"),
    log:
        "<logs>/recorded_fields.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.fields.tables"),
    script:
        "../scripts/recorded_fields.py"

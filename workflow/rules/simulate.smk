# Equations in, series out.


rule simulate:
    """Integrate the equations in echoshift/systems/SYSTEM.py."""
    output:
        "<results>/series/{name}.nc",
    log:
        "<logs>/simulate/{name}.log",
    benchmark:
        "<benchmarks>/simulate/{name}.tsv"
    wildcard_constraints:
        name=any_of(config["series"], but=[*FLOWS, *RECORDED]),
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.simulation(config["series"][w.name])),
    params:
        settings=lookup("series/{name}", within=config),
        code=lambda w: digest(f"systems.{config['series'][w.name]['system']}"),
    script:
        "../scripts/simulate.py"


rule read_series:
    """A user's recording, in the form of a simulated series."""
    input:
        lambda w: RECORDED[w.name]["file"],
    output:
        "<results>/series/{name}.nc",
    log:
        "<logs>/read_series/{name}.log",
    wildcard_constraints:
        name=any_of(RECORDED),
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(lambda w: cost.user_files([RECORDED[w.name]["file"]])),
    params:
        name=lambda w: w.name,
        entry=lambda w: RECORDED[w.name],
        origin=lambda w: list(checksums(RECORDED[w.name]["file"])),
        code=digest("papers.recorded_series"),
    script:
        "../scripts/read_series.py"


rule dns_member:
    """One DNS run. Its checkpoint and snapshots are no outputs, which a restart would delete."""
    input:
        initial=initial_field,
    output:
        "<results>/members/{name}/{member}.nc",
    log:
        "<logs>/dns_member/{name}/{member}.log",
    benchmark:
        "<benchmarks>/dns_member/{name}/{member}.tsv"
    conda:
        lambda w: str(
            ROOT / "envs" / ("gpu.yaml" if FLOWS[w.name].device == "gpu" else "science.yaml")
        )
    threads: lambda w: FLOWS[w.name].threads
    resources:
        **memory_and_time(lambda w: cost.dns_member(FLOWS[w.name])),
        gpu=lambda w: 1 if FLOWS[w.name].device == "gpu" else None,
    params:
        flow=lambda w: vars(FLOWS[w.name].members[int(w.member)]),
        duration=lambda w: FLOWS[w.name].duration,
        device=lambda w: FLOWS[w.name].device,
        probes=lambda w: FLOWS[w.name].probes,
        snapshot_every=lambda w: FLOWS[w.name].snapshot_every,
        plane=lambda w: FLOWS[w.name].plane,
        initial=lambda w: FLOWS[w.name].initial,
        checksums=lambda w: checksums(initial_file(w.name)),
        solver=SOLVER_VERSION,
        results=subpath(output[0], ancestor=3),
        cost=lambda w, output: FLOWS[w.name].cost(),
    message:
        "Simulating member {wildcards.member} of {wildcards.name}: {params.cost}."
    script:
        "../scripts/dns_member.py"


rule dns_series:
    """Stack the members of a flow, taking from resources/series those that are stored there."""
    input:
        members=lambda w: [
            str(stored or f"<results>/members/{w.name}/{member}.nc")
            for member, stored in enumerate(FLOWS[w.name].stored)
        ],
    output:
        "<results>/series/{name}.nc",
    log:
        "<logs>/dns_series/{name}.log",
    wildcard_constraints:
        name=any_of(FLOWS),
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        stored=lambda w: [bool(file) for file in FLOWS[w.name].stored],
        origin=lambda w: FLOWS[w.name].origin(),
        code=digest("systems.navier_stokes.members"),
    message:
        "Gathering {wildcards.name} from {params.origin}."
    script:
        "../scripts/dns_series.py"


rule flow_statistics:
    """A flow's means with their errors, and the checks of each member."""
    input:
        series="<results>/series/{name}.nc",
    output:
        "<results>/turbulence/{name}/statistics.nc",
    log:
        "<logs>/flow_statistics/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.inubushi_goto.flow_statistics"),
    script:
        "../scripts/flow_statistics.py"


rule check_stored_series:
    """Fail unless a live run agrees with the stored source flow."""
    input:
        series="<results>/series/live_check.nc",
        reference="<results>/series/turbulence_source.nc",
    output:
        "<results>/turbulence/live_check.nc",
    log:
        "<logs>/check_stored_series.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.inubushi_goto.flow_statistics"),
    script:
        "../scripts/check_stored_series.py"

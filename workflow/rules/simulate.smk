# Equations in, series out.


rule simulate:
    output:
        FILES.series("{name}"),
    log:
        FILES.log("simulate/{name}"),
    wildcard_constraints:
        name=any_of(name for name in CONFIG["series"] if name not in PLAN.dns),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.simulation(CONFIG["series"][w.name])),
    params:
        call=simulation_call,
        inputs=named_inputs,
    shell:
        STEP


# The checkpoint is no declared output, since Snakemake would delete it when the job stops.
rule dns_member:
    output:
        FILES.member("{name}", "{member}"),
    log:
        FILES.log("dns_member/{name}/{member}"),
    conda:
        SCIENCE
    threads: lambda w: PLAN.dns[w.name].threads
    resources:
        **asking(lambda w: costs.dns_member(PLAN.dns[w.name])),
        gpu=lambda w: 1 if PLAN.dns[w.name].device == "gpu" else None,
    params:
        flow=lambda w: PLAN.dns[w.name].arguments(int(w.member)),
        code=code.digest("cli.dns"),
        checkpoint=dns_checkpoint,
        notice=dns_notice,
    message:
        "Simulating member {wildcards.member} of {wildcards.name}: {params.notice}"
    shell:
        DNS


rule dns_series:
    input:
        members=dns_member_files,
    output:
        FILES.series("{name}"),
    log:
        FILES.log("dns_series/{name}"),
    wildcard_constraints:
        name=any_of(PLAN.dns),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=lambda w: call(
            "experiments.members:gather", stored=[bool(file) for file in PLAN.dns[w.name].stored]
        ),
        inputs=named_inputs,
        origin=lambda w: PLAN.dns[w.name].origin(),
    message:
        "Gathering {wildcards.name} from {params.origin}."
    shell:
        STEP


rule flow_statistics:
    input:
        series=FILES.series("{name}"),
    output:
        FILES.turbulence("{name}/statistics"),
    log:
        FILES.log("flow_statistics/{name}"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.flow_statistics:summarise"),
        inputs=named_inputs,
    shell:
        STEP


rule check_stored_series:
    input:
        series=FILES.series(LIVE_CHECK),
        reference=FILES.series(CHECKED_SERIES),
    output:
        FILES.turbulence(LIVE_CHECK),
    log:
        FILES.log("check_stored_series"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.flow_statistics:check_live"),
        inputs=named_inputs,
    shell:
        STEP

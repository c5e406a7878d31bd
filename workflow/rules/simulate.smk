"""Equations in, series out."""


rule simulate:
    output:
        series_file("{name}"),
    log:
        f"{RESULTS}/logs/simulate/{{name}}.log",
    wildcard_constraints:
        name=any_of(name for name in CONFIG["series"] if name not in PLAN.dns),
    params:
        call=simulation_call,
        inputs=named_inputs,
    shell:
        STEP


# The checkpoint is no declared output, since Snakemake would delete it when the job stops.
rule dns_member:
    output:
        f"{RESULTS}/members/{{name}}/{{member}}.nc",
    log:
        f"{RESULTS}/logs/dns_member/{{name}}/{{member}}.log",
    threads: lambda w: PLAN.dns[w.name].threads
    params:
        flow=lambda w: PLAN.dns[w.name].arguments(int(w.member)),
        code=code.digest("cli.dns"),
        checkpoint=lambda w: f"{RESULTS}/checkpoints/{w.name}/"
        + PLAN.dns[w.name].checkpoint_name(int(w.member)),
    shell:
        "{ECHOSHIFT} dns {params.flow:q} --threads {threads} --checkpoint {params.checkpoint:q}"
        " --out {output:q} 2> >(trap '' INT TERM USR1; tee -a {log:q} >&2)"


rule dns_series:
    input:
        members=dns_member_files,
    output:
        series_file("{name}"),
    log:
        f"{RESULTS}/logs/dns_series/{{name}}.log",
    wildcard_constraints:
        name=any_of(PLAN.dns),
    params:
        call=lambda w: call(
            "experiments.members:gather", stored=[bool(file) for file in PLAN.dns[w.name].stored]
        ),
        inputs=named_inputs,
    shell:
        STEP

# Checks of the DNS. The forced runs among them come from the simulation rules.


rule taylor_green:
    """The decaying vortex."""
    output:
        FILES.turbulence("taylor_green"),
    log:
        FILES.log("taylor_green"),
    conda:
        SCIENCE
    resources:
        **asking(lambda w: costs.decay(CONFIG["validation"]["taylor_green"])),
    params:
        call=call(
            "experiments.validation:taylor_green_decay", **CONFIG["validation"]["taylor_green"]
        ),
        inputs=named_inputs,
    shell:
        STEP


rule taylor_green_reference:
    """The user's copy of a published decay."""
    input:
        table=CONFIG["validation"].get("reference", []),
    output:
        FILES.turbulence("taylor_green_reference"),
    log:
        FILES.log("taylor_green_reference"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("io.decay_table:read_decay"),
        inputs=named_inputs,
    shell:
        STEP

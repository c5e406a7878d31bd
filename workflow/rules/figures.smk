# Datasets in, figures and tables out.


rule figure:
    input:
        unpack(lambda w: FIGURES[w.name].inputs),
    output:
        FILES.figure("{name}", "pdf"),
        FILES.figure("{name}", "png"),
    log:
        FILES.log("figure/{name}"),
    wildcard_constraints:
        name=any_of(FIGURES),
    params:
        call=lambda w: call(f"figures.{FIGURES[w.name].function}", **FIGURES[w.name].settings),
        inputs=named_inputs,
    shell:
        STEP


rule table_one:
    input:
        **{name: FILES.turbulence(f"{name}/statistics") for name in FLOWS},
    output:
        FILES.table("table1"),
    log:
        FILES.log("table_one"),
    params:
        call=call("figures.tables:table_one"),
        inputs=named_inputs,
    shell:
        STEP

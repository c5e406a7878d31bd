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


rule table:
    input:
        unpack(lambda w: TABLES[w.name].inputs),
    output:
        FILES.table("{name}"),
    log:
        FILES.log("table/{name}"),
    wildcard_constraints:
        name=any_of(TABLES),
    params:
        call=lambda w: call(f"figures.{TABLES[w.name].function}"),
        inputs=named_inputs,
    shell:
        STEP

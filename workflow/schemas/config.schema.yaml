$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's config. config/README.md explains each key.
type: object
additionalProperties: false
required: [results, recompute, series, transfer, turbulence, validation, forecast, comparison, paper]
properties:
  results: {type: string, minLength: 1}
  recompute: {type: boolean}
  pathvars: {type: object} # Snakemake's own.
  series:
    $ref: "#/$defs/named"
    additionalProperties: {$ref: "#/$defs/series"}

  transfer:
    type: object
    additionalProperties: false
    required: [reservoir, mu, batch_size, sources, experiments]
    properties:
      reservoir:
        type: object
        additionalProperties: false
        required: [size, gain, input_scale, bias_scale, seed, realizations]
        properties:
          size: {type: integer, minimum: 1, maximum: 5000}
          gain: {$ref: "#/$defs/positive"}
          input_scale: {$ref: "#/$defs/positive"}
          bias_scale: {$ref: "#/$defs/not_negative"}
          seed: {$ref: "#/$defs/seed"}
          realizations: {type: integer, minimum: 1, maximum: 1000}
      mu:
        type: object
        additionalProperties: false
        required: [lowest, highest, per_decade]
        properties:
          lowest: {$ref: "#/$defs/positive"}
          highest: {$ref: "#/$defs/positive"}
          per_decade: {type: integer, minimum: 1, maximum: 100}
      batch_size: {$ref: "#/$defs/count"}
      sources:
        $ref: "#/$defs/named"
        additionalProperties:
          type: object
          additionalProperties: false
          required: [series, input, output, washout, length]
          properties:
            series: {$ref: "#/$defs/name"}
            input: {$ref: "#/$defs/names"}
            output: {$ref: "#/$defs/name"}
            washout: {$ref: "#/$defs/positive"}
            length: {$ref: "#/$defs/positive"}
      experiments:
        $ref: "#/$defs/named"
        additionalProperties:
          type: object
          additionalProperties: false
          required: [source, target, window, samples, test_length]
          properties:
            source: {$ref: "#/$defs/name"}
            target: {$ref: "#/$defs/name"}
            window: {$ref: "#/$defs/positive"}
            samples: {$ref: "#/$defs/count"}
            test_length: {$ref: "#/$defs/positive"}

  turbulence:
    type: object
    additionalProperties: false
    required: [live_check]
    properties:
      live_check: {$ref: "#/$defs/positive"}

  validation:
    type: object
    additionalProperties: false
    required: [taylor_green, duration]
    properties:
      reference: {$ref: "#/$defs/name"}
      duration: {type: number, minimum: 50}
      taylor_green:
        type: object
        additionalProperties: false
        required: [grid, reynolds, duration, interval]
        properties:
          grid: {$ref: "#/$defs/grid"}
          reynolds: {$ref: "#/$defs/positive"}
          duration: {$ref: "#/$defs/positive"}
          interval: {$ref: "#/$defs/positive"}

  forecast:
    type: object
    additionalProperties: false
    required: [protocol, sizes, tuning_size, realizations, seed, batch_size, experiments, adaptation, search]
    properties:
      protocol:
        type: object
        additionalProperties: false
        required: [training, washout, starts, spacing, limit, threshold]
        properties:
          training: {$ref: "#/$defs/positive"}
          washout: {$ref: "#/$defs/count"}
          starts: {$ref: "#/$defs/count"}
          spacing: {$ref: "#/$defs/positive"}
          limit: {$ref: "#/$defs/positive"}
          threshold: {$ref: "#/$defs/positive"}
      sizes: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/size"}}
      tuning_size: {$ref: "#/$defs/size"}
      realizations: {$ref: "#/$defs/count"}
      seed: {$ref: "#/$defs/seed"}
      batch_size: {$ref: "#/$defs/count"}
      experiments:
        $ref: "#/$defs/named"
        additionalProperties:
          type: object
          additionalProperties: false
          required: [series, modes, models]
          properties:
            series: {$ref: "#/$defs/name"}
            modes: {$ref: "#/$defs/count"}
            models:
              type: object
              additionalProperties: false
              required: [esn, hybrid_a, hybrid_b]
              properties:
                esn: {$ref: "#/$defs/forecaster"}
                hybrid_a: {$ref: "#/$defs/forecaster"}
                hybrid_b: {$ref: "#/$defs/forecaster"}
      adaptation:
        type: object
        additionalProperties: false
        required: [targets, models, lengths, realizations]
        properties:
          targets: {type: object, additionalProperties: {$ref: "#/$defs/name"}}
          models: {$ref: "#/$defs/models"}
          lengths: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/positive"}}
          realizations: {$ref: "#/$defs/count"}
      search:
        type: object
        additionalProperties: false
        required: [steps, widen]
        properties:
          steps: {$ref: "#/$defs/seed"}
          widen:
            type: object
            additionalProperties: false
            required: [experiments, models]
            properties:
              experiments: {type: array, items: {$ref: "#/$defs/name"}}
              models: {$ref: "#/$defs/models"}

  comparison:
    type: object
    additionalProperties: false
    required: [seeds, source_rows, test_rows, experiments, windows, lengths, unseen, similarity]
    properties:
      seeds: {$ref: "#/$defs/count"}
      source_rows: {type: integer, minimum: 200}
      test_rows: {type: integer, minimum: 100}
      experiments: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
      windows: {type: object, additionalProperties: {$ref: "#/$defs/count"}}
      lengths:
        type: object
        additionalProperties: {type: array, items: {$ref: "#/$defs/positive"}}
      middle:
        type: object
        additionalProperties: false
        required: [grid, viscosity]
        properties:
          grid: {$ref: "#/$defs/grid"}
          viscosity: {$ref: "#/$defs/positive"}
          seed: {$ref: "#/$defs/seed"}
      unseen:
        $ref: "#/$defs/named"
        additionalProperties:
          type: object
          additionalProperties: false
          required: [source, target, inputs, output, window_rows, windows]
          properties:
            source: {$ref: "#/$defs/name"}
            target: {$ref: "#/$defs/name"}
            inputs: {type: array, minItems: 1, items: {$ref: "#/$defs/seed"}}
            output: {$ref: "#/$defs/seed"}
            window_rows: {type: integer, minimum: 50}
            windows: {$ref: "#/$defs/count"}
      similarity:
        type: object
        additionalProperties: false
        required: [rho, windows]
        properties:
          rho: {type: array, minItems: 2, uniqueItems: true, items: {$ref: "#/$defs/positive"}}
          windows: {$ref: "#/$defs/count"}

  benchmark:
    type: object
    additionalProperties: false
    required: [parts, sets, pairs, methods, systems, batches]
    properties:
      data: {$ref: "#/$defs/name"}
      parts:
        type: array
        uniqueItems: true
        items: {enum: [identification, transfer, forecasting, forecast_transfer, chaos, fields]}
      sets: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
      pairs: {enum: [all, designed_on, set_aside]}
      trajectories: {$ref: "#/$defs/name"}
      methods:
        type: array
        minItems: 1
        uniqueItems: true
        items: {enum: [echoshift, parroting, polynomial, reservoirpy, chronos]}
      systems: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
      batches: {$ref: "#/$defs/count"}

  own_data:
    $ref: "#/$defs/named"
    additionalProperties:
      type: object
      additionalProperties: false
      if: {required: [forecast]}
      then: {required: [output, steps]}
      else: {required: [source, input, output]}
      properties:
        forecast: {$ref: "#/$defs/name"}
        steps: {$ref: "#/$defs/count"}
        samples: {type: integer, minimum: 0, maximum: 10000}
        source: {$ref: "#/$defs/names"}
        target: {$ref: "#/$defs/names"}
        test: {$ref: "#/$defs/names"}
        predict: {$ref: "#/$defs/names"}
        input: {$ref: "#/$defs/names"}
        output: {$ref: "#/$defs/names"}
        time: {$ref: "#/$defs/name"}
        runs: {$ref: "#/$defs/name"}
        header: {type: integer, minimum: 0}
        sheet: {$ref: "#/$defs/name"}
        decimal: {enum: [".", ","]}
        time_format: {$ref: "#/$defs/name"}
        missing: {type: [number, string, array], items: {type: [number, string]}}
        mu: {type: [number, string], minimum: 0, pattern: "^(inf|[0-9.]+([eE][-+]?[0-9]+)?)$"}
        members: {$ref: "#/$defs/count"}
        size: {$ref: "#/$defs/count"}
        washout: {$ref: "#/$defs/count"}
        seed: {$ref: "#/$defs/seed"}

  paper:
    type: object
    additionalProperties: false
    required: [also]
    properties:
      also: {type: array, uniqueItems: true, items: {enum: [search, validation]}}

$defs:
  names: {type: [string, array], minItems: 1, minLength: 1, items: {$ref: "#/$defs/name"}}
  size: {type: integer, minimum: 2, maximum: 20000}
  models: {type: array, minItems: 1, uniqueItems: true, items: {enum: [esn, hybrid_a, hybrid_b]}}
  forecaster:
    type: object
    additionalProperties: false
    properties:
      degree: {$ref: "#/$defs/positive"}
      leak: {type: number, exclusiveMinimum: 0, maximum: 1}
      input_scale: {$ref: "#/$defs/positive"}
      spectral_radius: {$ref: "#/$defs/not_negative"}
      ridge: {$ref: "#/$defs/not_negative"}
      bias_scale: {$ref: "#/$defs/not_negative"}
      noise: {$ref: "#/$defs/not_negative"}
      inputs_per_node: {$ref: "#/$defs/count"}
      direct: {type: boolean}
  grid: {type: integer, minimum: 8, maximum: 2048, multipleOf: 2}
  named: {type: object, propertyNames: {pattern: "^[A-Za-z0-9_]+$"}}
  name: {type: string, minLength: 1}
  number: {type: number}
  positive: {type: number, exclusiveMinimum: 0}
  not_negative: {type: number, minimum: 0}
  count: {type: integer, minimum: 1}
  seed: {type: integer, minimum: 0}
  members: {type: integer, minimum: 1, maximum: 10000}

  series:
    type: object
    if: {not: {required: [file]}}
    then: {required: [system, duration, interval]}
    properties:
      file: {$ref: "#/$defs/name"}
      state: {$ref: "#/$defs/names"}
      lyapunov_exponent: {$ref: "#/$defs/positive"}
      header: {type: integer, minimum: 0}
      system: {type: string, pattern: "^[a-z0-9_]+$"}
      duration: {$ref: "#/$defs/positive"}
      interval: {$ref: "#/$defs/positive"}
      members: {$ref: "#/$defs/members"}
      spin_up: {$ref: "#/$defs/not_negative"}
      averaging: {$ref: "#/$defs/positive"}
      dt: {$ref: "#/$defs/positive"}
      seed: {$ref: "#/$defs/seed"}
    allOf:
      - if: {required: [system], properties: {system: {const: lorenz}}}
        then:
          properties:
            rho: {$ref: "#/$defs/positive"}
            sigma: {$ref: "#/$defs/positive"}
            beta: {$ref: "#/$defs/positive"}
      - if: {required: [system], properties: {system: {const: charney_devore}}}
        then:
          properties:
            gamma: {$ref: "#/$defs/number"}
            beta: {$ref: "#/$defs/number"}
            damping: {$ref: "#/$defs/positive"}
            aspect: {$ref: "#/$defs/positive"}
            u1_star: {$ref: "#/$defs/number"}
            u4_star: {$ref: "#/$defs/number"}
      - if: {required: [system], properties: {system: {const: kuramoto_sivashinsky}}}
        then:
          properties:
            length: {$ref: "#/$defs/positive"}
            points: {type: integer, minimum: 8, maximum: 1024}
      - if: {required: [system], properties: {system: {const: navier_stokes}}}
        then:
          required: [grid, viscosity]
          properties:
            grid: {$ref: "#/$defs/grid"}
            viscosity: {$ref: "#/$defs/positive"}
            forcing: {$ref: "#/$defs/not_negative"}
            scheme: {enum: [fast, paper]}
            precision: {enum: [single, double]}
            courant: {$ref: "#/$defs/positive"}
            coarse_spin_up: {$ref: "#/$defs/not_negative"}
            allow_unresolved: {type: boolean}
            threads: {$ref: "#/$defs/count"}
            device: {enum: [cpu, gpu]}
            probes: {type: array, items: {type: array, items: {$ref: "#/$defs/number"}}}
            plane: {$ref: "#/$defs/name"}
            snapshot_every: {$ref: "#/$defs/positive"}
            initial:
              type: [string, object]
              minLength: 1
              additionalProperties: false
              required: [series, time]
              properties:
                series: {$ref: "#/$defs/name"}
                time: {$ref: "#/$defs/not_negative"}

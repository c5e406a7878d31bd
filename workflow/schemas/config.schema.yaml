$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's config. config/README.md explains each key.
type: object
additionalProperties: false
required: [results, recompute, series, transfer, turbulence, validation]
properties:
  results: {type: string, minLength: 1}
  recompute: {type: boolean}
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
            input: {$ref: "#/$defs/name"}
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

$defs:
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
    required: [system, duration, interval]
    properties:
      system: {type: string, pattern: "^[a-z0-9_]+$"}
      duration: {$ref: "#/$defs/positive"}
      interval: {$ref: "#/$defs/positive"}
      members: {$ref: "#/$defs/members"}
      spin_up: {$ref: "#/$defs/not_negative"}
      dt: {$ref: "#/$defs/positive"}
      seed: {$ref: "#/$defs/seed"}
    allOf:
      - if: {required: [system], properties: {system: {const: lorenz}}}
        then:
          properties:
            rho: {$ref: "#/$defs/positive"}
            sigma: {$ref: "#/$defs/positive"}
            beta: {$ref: "#/$defs/positive"}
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

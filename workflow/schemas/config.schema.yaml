$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's config. config/README.md explains each key.
type: object
additionalProperties: false
required: [results, recompute, series]
properties:
  results: {type: string, minLength: 1}
  recompute: {type: boolean}
  series:
    $ref: "#/$defs/named"
    additionalProperties: {$ref: "#/$defs/series"}

$defs:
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
            grid: {type: integer, minimum: 8, maximum: 2048, multipleOf: 2}
            viscosity: {$ref: "#/$defs/positive"}
            forcing: {$ref: "#/$defs/not_negative"}
            scheme: {enum: [fast, paper]}
            precision: {enum: [single, double]}
            courant: {$ref: "#/$defs/positive"}
            coarse_spin_up: {$ref: "#/$defs/not_negative"}
            allow_unresolved: {type: boolean}
            threads: {$ref: "#/$defs/count"}
            device: {enum: [cpu, gpu]}

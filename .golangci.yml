version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, lll, revive, unconvert]
  settings:
    depguard:
      rules:
        # A family's three packages are private to it. Only the public functions and each back end's Run import several.
        recursive:
          files: [&below-the-api "**/{internal/op,cpu/internal,cuda/internal,gofilters/auto,gofilters/stream}/**", "!$test", "!**/recursive/*"]
          deny:
            - pkg: gofilters/internal/op/recursive
            - pkg: gofilters/gofilters/cpu/internal/recursive
            - pkg: gofilters/cuda/internal/recursive
        integral:
          files: [*below-the-api, "!$test", "!**/integral/*", "!**/stream/{stream,table}.go"] # for the carries
          deny:
            - pkg: gofilters/internal/op/integral
            - pkg: gofilters/gofilters/cpu/internal/integral
            - pkg: gofilters/cuda/internal/integral
        moments:
          files: [*below-the-api, "!$test", "!**/moments/*"]
          deny:
            - pkg: gofilters/internal/op/moments
            - pkg: gofilters/gofilters/cpu/internal/moments
            - pkg: gofilters/cuda/internal/moments
        edges:
          files: [*below-the-api, "!$test", "!**/edges/*"]
          deny:
            - pkg: gofilters/internal/op/edges
            - pkg: gofilters/gofilters/cpu/internal/edges
            - pkg: gofilters/cuda/internal/edges
        retrieval:
          files: [*below-the-api, "!$test", "!**/retrieval/*"]
          deny:
            - pkg: gofilters/internal/op/retrieval
            - pkg: gofilters/gofilters/cpu/internal/retrieval
            - pkg: gofilters/cuda/internal/retrieval
        propagation:
          files: [*below-the-api, "!$test", "!**/propagation/*"]
          deny:
            - pkg: gofilters/internal/op/propagation
            - pkg: gofilters/gofilters/cpu/internal/propagation
            - pkg: gofilters/cuda/internal/propagation
        separable: # other families may build on it, but shared infrastructure may not
          files:
            - *below-the-api
            - "!$test"
            - "!**/{separable,recursive,integral,moments,edges,retrieval,propagation}/*"
          deny:
            - pkg: gofilters/internal/op/separable
            - pkg: gofilters/gofilters/cpu/internal/separable
            - pkg: gofilters/cuda/internal/separable
        no-cuda: # these packages need no cgo
          files: ["**/{gofilters/array,gofilters/plan,gofilters/auto,gofilters/stream,gofilters/cpu,internal/op}/**", "!$test"]
          deny: [{pkg: gofilters/cuda}]
        no-cpu:
          files: ["**/{cuda,internal/op}/**", "!$test"]
          deny: [{pkg: gofilters/gofilters/cpu}, {pkg: gofilters/gofilters/auto}, {pkg: gofilters/gofilters/stream}]
        leaves:
          files: ["**/gofilters/{array,fault,plan}/*", "!$test"]
          allow: [$gostd, gofilters/gofilters/array, gofilters/gofilters/fault, gofilters/internal/axisindex]
    lll:
      line-length: 120
    gocritic:
      disabled-checks: [dupSubExpr] # x - x tests for finiteness
    staticcheck:
      dot-import-whitelist: &assembler [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowedPackages: *assembler}]

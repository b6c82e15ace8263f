packages:
  - packages/*
  - examples/*

# Links the `lp` command into the root, so that `pnpm lp` runs it with nothing added to its output.
publicHoistPattern:
  - "@lp/cli"

ignoredBuiltDependencies:
  - esbuild
  - pnpm

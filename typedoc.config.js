import { Converter, ReflectionKind } from "typedoc";

/** Names each module as it is imported: `pipeline/src/node` becomes `@lp/pipeline/node`. */
function importNames(typedoc) {
  typedoc.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
    for (const module of project.getReflectionsByKind(ReflectionKind.Module)) {
      module.name = `@lp/${module.name.replace("/src", "")}`;
    }
  });
}

export default {
  name: "lp",
  entryPoints: ["packages/*/src/index.ts", "packages/pipeline/src/node.ts"],
  out: "out/reference",
  readme: "none",
  plugin: [importNames],
  excludeExternals: true,
  disableSources: true,
  skipErrorChecking: true,
  validation: { notExported: false, invalidLink: false },
  treatWarningsAsErrors: true,
};

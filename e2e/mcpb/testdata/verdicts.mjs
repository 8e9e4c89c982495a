// Prints, for each manifest file named, whether the official validator accepts it.
const { validateManifest } = await import(
  `${process.env.NODE_PATH}/@anthropic-ai/mcpb/dist/node/validate.js`
);

console.log = console.error = () => {};
process.stdout.write(JSON.stringify(process.argv.slice(2).map((path) => validateManifest(path))));

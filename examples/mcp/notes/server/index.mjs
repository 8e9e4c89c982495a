import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

import { serve } from "./stdio.mjs";

const folder = process.argv[2];
const listNotes = async () => (await readdir(folder)).filter((name) => name.endsWith(".md")).sort();

await serve(
  { name: "notes", version: "1.0.0" },
  {
    list_notes: {
      description: "List the notes",
      inputSchema: { type: "object" },
      run: async () => (await listNotes()).join("\n"),
    },
    read_note: {
      description: "Read one note",
      inputSchema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
      run: async ({ name }) => {
        // Going by the list keeps a name such as ../secret.md out.
        if (!(await listNotes()).includes(name)) throw new Error(`There is no note ${name}.`);
        return readFile(join(folder, name), "utf8");
      },
    },
  },
);

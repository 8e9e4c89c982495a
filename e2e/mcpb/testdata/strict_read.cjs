// Reads every member with yauzl, a strict reader, and prints their number.
const yauzl = require("yauzl");

const fail = (error) => {
  if (error) throw error;
};

yauzl.open(process.argv[2], { lazyEntries: true, strictFileNames: true }, (error, zip) => {
  fail(error);
  const listOnly = process.argv[3] === "--list";
  zip.on("error", fail).on("end", () => console.log(zip.entriesRead));
  zip.on("entry", (entry) => {
    if (listOnly) return zip.readEntry();
    zip.openReadStream(entry, (error, content) => {
      fail(error);
      content
        .on("error", fail)
        .on("end", () => zip.readEntry())
        .resume();
    });
  });
  zip.readEntry();
});

package instructions

// DesktopInlineBytes is the most that Claude Desktop is known always to show
// inline. It may move a longer result to a file.
const DesktopInlineBytes = 49152

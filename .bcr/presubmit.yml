# The examples build the engine from source, so the runner needs `go` on PATH.
bcr_test_module:
  module_path: examples
  matrix:
    platform: [ubuntu2404]
    bazel: [7.x, 9.x]
  tasks:
    build_examples:
      name: Build the examples
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets: ["//..."]

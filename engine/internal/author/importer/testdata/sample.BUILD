load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task")

desktop_app(
    name = "mousepad_app",
    command = [
        "mousepad",
        "~/Documents/todo.txt",
    ],
    home = glob(["mousepad/home/**"]),
    modes = {
        ".config/Mousepad/settings.conf": "0600",
    },
    package = "mousepad",
    strip_prefix = "mousepad/home",
    title = "Mousepad",
    window_class = "Mousepad",
)

# Draft: write the prompt, then list this task in the environment or import again.
desktop_task(
    name = "change",
    prompt = "REPLACE: say what the agent should do, and name the application.",
    solution = glob(["mousepad/solutions/change/**"]),
    strip_prefix = "mousepad/solutions/change",
)

desktop_env(
    name = "mousepad",
    capture = ":mousepad_app",
)

"""What `desktop_env` needs to know of an application."""

visibility("//rules/...")

DesktopAppInfo = provider(
    doc = "A desktop application, from `desktop_app` or `desktop_capture`.",
    fields = {
        "file_sets": "Id to the files that the application takes in.",
        "policy": "The `findings_policy` of the application's target.",
        "private": "Whether those files are somebody's private data, which must reach no remote executor and no cache.",
        "spec": "The application's attributes, as the engine reads them.",
    },
)

"""Makes the files that a task's Python checks name into inputs of the task."""

load(":desktop_task.bzl", _desktop_task = "desktop_task")

visibility("//rules/...")

_SCRIPT_FIELD = '"kind":"python","script":'

def desktop_task(name, **attributes):
    """Declares the rule of this name.

    Args:
      name: The target's name.
      **attributes: The rule's attributes.
    """
    checks = attributes.get("checks")
    written = checks if type(checks) in ("list", "tuple") else []
    labels = [json.decode(c)["script"] for c in written if type(c) == "string" and _SCRIPT_FIELD in c]
    if labels:
        attributes["scripts"] = {label: label for label in labels}
    _desktop_task(name = name, **attributes)

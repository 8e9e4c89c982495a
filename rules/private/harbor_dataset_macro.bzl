"""Lets `splits` have numbers, which no kind of attribute can hold by name."""

load(":harbor_dataset.bzl", _harbor_dataset = "harbor_dataset")

visibility("//rules/...")

def harbor_dataset(name, **attributes):
    """Declares the rule of this name.

    Args:
      name: The target's name.
      **attributes: The rule's attributes.
    """
    if type(attributes.get("splits")) == "dict":
        attributes["splits"] = {split: str(share) for split, share in attributes["splits"].items()}
    _harbor_dataset(name = name, **attributes)

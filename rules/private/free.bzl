"""The ways to loosen `check.matches_solution`.

An address is what a failure prints, such as `Orders!C151`, `line 40` or `/editor/wrap`. It stands for its parts
too, may hold `*`, and may be a range such as `Orders!H:J` or `2:`. [Documents](documents.md) lists each format's.
"""

visibility("//rules/...")

def _free(kind, **fields):
    return struct(fields = dict({name: value for name, value in fields.items() if value != None}, kind = kind))

def _at(address, *, file = None):
    """Lets a place hold anything, be missing, or appear.

    Args:
      address: The place.
      file: A path or glob below the home. By default, this applies in the files that the solution changes.

    Returns:
      A member of `free`.
    """
    return _free("at", address = address, file = file)

def _value(address, *, matches = None, between = None, one_of = None, colour = None, file = None):
    """Lets a value be any that meets one condition, which the solution's must meet too.

    Args:
      address: The place.
      matches: A regular expression for the whole value.
      between: The lowest number and the highest.
      one_of: A list of texts or numbers.
      colour: One of red, orange, brown, yellow, green, cyan, blue, purple, pink, grey, black and white.
      file: As for `free.at`.

    Returns:
      A member of `free`.
    """
    return _free("value", address = address, matches = matches, between = between, one_of = one_of, colour = colour, file = file)

def _order(address = None, *, sorted_by = None, file = None):
    """Lets rows, lines or members change places. Each stays whole.

    Args:
      address: A range such as `2:`, or what holds the members, such as `/items`. By default, it is the whole file.
      sorted_by: A column's heading or letter, or a member's key. Then only those that tie in it may change places.
      file: As for `free.at`.

    Returns:
      A member of `free`.
    """
    return _free("order", address = address, sorted_by = sorted_by, file = file)

def _numbers(tolerance, *, address = None, file = None):
    """Lets numbers differ a little, also within a text.

    Args:
      tolerance: The largest difference.
      address: The place. By default, it is all that the solution changes or adds.
      file: As for `free.at`.

    Returns:
      A member of `free`.
    """
    return _free("numbers", tolerance = tolerance, address = address, file = file)

def _ids(address, *, refs = [], file = None):
    """Lets keys be numbered otherwise, if what refers to them follows.

    In SQLite, the keys of new rows and declared foreign keys need no mention.

    Args:
      address: The keys, such as `/homebank[1]/pay[*]/@key`.
      refs: The addresses of the places that hold one of those keys, such as `/homebank[1]/ope[*]/@payee`.
      file: As for `free.at`.

    Returns:
      A member of `free`.
    """
    return _free("ids", address = address, refs = refs, file = file)

def _files(glob):
    """Lets files and folders hold anything, go, or appear.

    Args:
      glob: A path below the home, which may hold `*`, `**` and `?`. It stands for all below it too.

    Returns:
      A member of `free`.
    """
    return _free("files", glob = glob)

free = struct(
    at = _at,
    files = _files,
    ids = _ids,
    numbers = _numbers,
    order = _order,
    value = _value,
)

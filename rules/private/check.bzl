"""The checks of a `desktop_task`.

Each function returns one check as a JSON string. The engine validates the fields when the
environment is built. Most tasks need only `matches_solution`, which is the default. The
[listed checks](views.md#listed-checks) each ask one question of one file.
"""

visibility("//rules/...")

def _check(kind, file, required = {}, **optional):
    fields = {"file": file, "kind": kind}
    fields.update(required)
    fields.update({name: value for name, value in optional.items() if value != None})
    return json.encode(fields)

def _matches_solution(path = None, *, free = [], require = [], id = None):
    """Passes if the home is as the solution leaves it, by meaning. [Tasks](tasks.md) says what that leaves free.

    Args:
      path: A file or folder below the home. By default, all that the application owns is compared.
      free: Results of `free.*`, which loosen the comparison.
      require: Names of default freedoms to turn off, such as `"formatting"`.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    fields = {"free": [getattr(member, "fields", member) for member in free], "id": id, "kind": "matches_solution", "path": path, "require": require}
    return json.encode({name: value for name, value in fields.items() if value != None})

def _answer(equals = None, *, one_of = None, number = None, tolerance = None, matches = None, id = None):
    """Passes if the reply's last line that starts with `ANSWER:` meets one condition. With no solution, the home must stay as it was.

    Args:
      equals: A text or a number. Case, spacing, quotes and a full stop do not count, and `36.0` is `36`.
      one_of: A list of such answers.
      number: A number.
      tolerance: How far from `number` the answer may be.
      matches: A regular expression for the whole answer.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    fields = {"equals": equals, "id": id, "kind": "answer", "matches": matches, "number": number, "one_of": one_of, "tolerance": tolerance}
    return json.encode({name: value for name, value in fields.items() if value != None})

def _python(file, *, id = None):
    """Passes if a Python function accepts the home. The build cannot prove this check; a `desktop_test` does.

    Args:
      file: The label of a file with `def check(home)`, which gets a `pathlib.Path` and returns `True` or `False`, and a reason.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return json.encode({name: value for name, value in {"id": id, "kind": "python", "script": str(file)}.items() if value != None})

def _file_present(file, *, id = None):
    """Passes if the file exists.

    Args:
      file: Path below the home.
      id: The check's name in results; `check-<position>` by default.

    Returns:
      A member of `checks`.
    """
    return _check("file_present", file, id = id)

def _file_absent(file, *, id = None):
    """Passes if the file does not exist.

    Args:
      file: Path below the home.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("file_absent", file, id = id)

def _lines_present(file, *, lines, id = None):
    """Passes if a text file has each of these lines, in any order.

    Args:
      file: Path below the home.
      lines: 1 to 100 distinct whole lines.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("lines_present", file, lines = lines, id = id)

def _lines_absent(file, *, lines, id = None):
    """Passes if a text file has none of these lines, or does not exist.

    Args:
      file: Path below the home.
      lines: 1 to 100 distinct whole lines.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("lines_absent", file, lines = lines, id = id)

def _line_count(file, *, exact = None, contains = None, equals = None, at_least = None, at_most = None, id = None):
    """Counts lines of a text file. Give `exact` or `contains`, and one of the three bounds.

    Args:
      file: Path below the home.
      exact: Count the lines equal to this.
      contains: Count the lines that hold this; `""` counts all.
      equals: The count must be this.
      at_least: The count must be this or more.
      at_most: The count must be this or less.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("line_count", file, exact = exact, contains = contains, equals = equals, at_least = at_least, at_most = at_most, id = id)

def _value_equals(file, *, pointer, value, tolerance = None, id = None):
    """Passes if a pointer into the file's view leads to this value.

    Args:
      file: Path below the home.
      pointer: Where to look, such as `/beds/[id=north]/litres`.
      value: Any JSON value; `None` is null.
      tolerance: Compare as numbers, numerals in strings included, and allow this difference.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("value_equals", file, {"value": value}, pointer = pointer, tolerance = tolerance, id = id)

def _value_absent(file, *, pointer, id = None):
    """Passes if a pointer leads to nothing, or the file does not exist.

    Args:
      file: Path below the home.
      pointer: Where to look.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("value_absent", file, pointer = pointer, id = id)

def _text_equals(file, *, pointer, value, normalize_whitespace = None, text_attribute = None, id = None):
    """Passes if the text of an XML element, text node or attribute is `value`.

    Args:
      file: Path below the home, of an XML file or a zip that holds one.
      pointer: Where to look.
      value: The text.
      normalize_whitespace: Collapse runs of white space on both sides first.
      text_attribute: Read this attribute of the element and its descendants in place of their text.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("text_equals", file, pointer = pointer, value = value, normalize_whitespace = normalize_whitespace, text_attribute = text_attribute, id = id)

def _text_contains(file, *, pointer, value, normalize_whitespace = None, text_attribute = None, id = None):
    """Passes if the text of an XML element, text node or attribute holds `value`.

    Args:
      file: Path below the home, of an XML file or a zip that holds one.
      pointer: Where to look.
      value: The text to find; not blank.
      normalize_whitespace: Collapse runs of white space on both sides first.
      text_attribute: Read this attribute of the element and its descendants in place of their text.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("text_contains", file, pointer = pointer, value = value, normalize_whitespace = normalize_whitespace, text_attribute = text_attribute, id = id)

def _member_count(file, *, pointer, matching = None, equals = None, at_least = None, at_most = None, id = None):
    """Counts members of the array that a pointer leads to. Give one of the three bounds.

    Args:
      file: Path below the home.
      pointer: Where the array is; `""` is the whole view.
      matching: Count only what this selector picks, such as `[name=row]`.
      equals: The count must be this.
      at_least: The count must be this or more.
      at_most: The count must be this or less.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("member_count", file, pointer = pointer, matching = matching, equals = equals, at_least = at_least, at_most = at_most, id = id)

def _row_present(file, *, table, where, id = None):
    """Passes if a SQLite table has a row with these cells.

    Args:
      file: Path below the home.
      table: The table's name.
      where: Column to value.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("row_present", file, table = table, where = where, id = id)

def _row_absent(file, *, table, where, id = None):
    """Passes if a SQLite table has no row with these cells, or the file does not exist.

    Args:
      file: Path below the home.
      table: The table's name.
      where: Column to value.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("row_absent", file, table = table, where = where, id = id)

def _row_count(file, *, table, where = None, equals = None, at_least = None, at_most = None, id = None):
    """Counts rows of a SQLite table. Give one of the three bounds.

    Args:
      file: Path below the home.
      table: The table's name.
      where: Count only the rows with these cells.
      equals: The count must be this.
      at_least: The count must be this or more.
      at_most: The count must be this or less.
      id: The check's name in results.

    Returns:
      A member of `checks`.
    """
    return _check("row_count", file, table = table, where = where, equals = equals, at_least = at_least, at_most = at_most, id = id)

check = struct(
    answer = _answer,
    file_absent = _file_absent,
    file_present = _file_present,
    line_count = _line_count,
    lines_absent = _lines_absent,
    lines_present = _lines_present,
    matches_solution = _matches_solution,
    member_count = _member_count,
    python = _python,
    row_absent = _row_absent,
    row_count = _row_count,
    row_present = _row_present,
    text_contains = _text_contains,
    text_equals = _text_equals,
    value_absent = _value_absent,
    value_equals = _value_equals,
)

"""What a check answers."""

import json
from typing import Any, NamedTuple

Json = dict[str, Any]
QUOTE_LIMIT = 200


class Result(NamedTuple):
    verdict: str  # "pass", "fail" or "undecided"
    saw: str


def decided(passes: bool, saw: str) -> Result:
    return Result("pass" if passes else "fail", saw)


def quote(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return text if len(text) <= QUOTE_LIMIT else text[:QUOTE_LIMIT] + "..."

"""Accepts any timeout and number of tries that together stay within the limit."""

import configparser
from pathlib import Path

LIMIT_SECONDS = 20


def check(home: Path) -> tuple[bool, str]:
    settings = configparser.ConfigParser()
    try:
        settings.read(home / "Projects/tides/tides.ini", encoding="utf-8-sig")
        timeout, tries = settings.getint("gauge", "timeout"), settings.getint("gauge", "retries")
    except (configparser.Error, ValueError) as error:
        return False, f"the gauge's settings cannot be read: {error}"
    return min(timeout, tries) > 0 and timeout * tries <= LIMIT_SECONDS, f"{tries} tries of {timeout} s each"

"""Drives a headless LibreOffice. As a program, it converts each pair of paths that it reads."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException

FILTERS = {
    ".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8", ".docx": "MS Word 2007 XML", ".odt": "writer8",
    ".pptx": "Impress MS PowerPoint 2007 XML", ".odp": "impress8", ".pdf": "writer_pdf_Export",
    ".fods": "OpenDocument Spreadsheet Flat XML", ".fodt": "OpenDocument Text Flat XML",
    ".fodp": "OpenDocument Presentation Flat XML",
}  # fmt: skip


def arguments(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def struct(name, **fields):
    return uno.createUnoStruct("com.sun.star." + name, **fields)


def enum(name, value):
    return uno.Enum("com.sun.star." + name, value)


def put(target, **properties):
    for name, value in properties.items():
        setattr(target, name, value)
    return target


def service(name):
    return Office.context.ServiceManager.createInstanceWithContext("com.sun.star." + name, Office.context)


def command(document, name, selection=None, **values):
    """Do what a menu entry or a button does."""
    if selection is not None:
        document.CurrentController.select(selection)
    frame = document.CurrentController.Frame
    service("frame.DispatchHelper").executeDispatch(frame, ".uno:" + name, "", 0, arguments(**values))


def graphic(name):
    return service("graphic.GraphicProvider").queryGraphic(arguments(URL=(Office.pictures / name).as_uri()))


class Office(contextlib.AbstractContextManager):
    context = pictures = None

    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory()
        self.start()

    def start(self):
        Office.context = None
        address = f"pipe,name=documents{os.getpid()};urp;"
        profile = "-env:UserInstallation=" + Path(self.scratch.name, "profile").as_uri()
        self.process = subprocess.Popen(
            ["soffice", profile, "--headless", "--norestore", "--nolockcheck", "--accept=" + address], stdout=sys.stderr
        )
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        while Office.context is None:
            try:
                Office.context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
            except NoConnectException:
                if self.process.poll() is not None:
                    raise
                time.sleep(0.1)
        self.desktop = service("frame.Desktop")

    def __exit__(self, *_):
        # LibreOffice may hang up before it has answered.
        with contextlib.suppress(Exception):
            self.desktop.terminate()
        self.process.wait()
        self.scratch.cleanup()

    def convert(self, source, target, edit=None):
        # Without a window, Calc forgets which rows are frozen. With one, everything takes longer.
        is_hidden = target.suffix not in (".xlsx", ".ods")
        document = self.desktop.loadComponentFromURL(source.as_uri(), "_blank", 0, arguments(Hidden=is_hidden))
        if edit:
            edit(document)
            service("awt.Toolkit").processEventsToIdle()
        document.storeToURL(target.as_uri(), arguments(FilterName=FILTERS[target.suffix]))
        try:
            document.close(True)
        except DisposedException:
            # LibreOffice may crash as it closes a presentation, and then leaves its lock behind.
            self.process.wait()
            source.with_name(f".~lock.{source.name}#").unlink(missing_ok=True)
            self.start()

    def saved(self, content, suffix, edit=None, new_suffix=None):
        source, target = Path(self.scratch.name, "in" + suffix), Path(self.scratch.name, "out" + (new_suffix or suffix))
        source.write_bytes(content)
        self.convert(source, target, edit)
        return target.read_bytes()


if __name__ == "__main__":
    with Office() as office:
        for line in sys.stdin:
            office.convert(*map(Path, json.loads(line)))
            print(flush=True)

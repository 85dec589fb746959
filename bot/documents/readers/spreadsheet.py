"""Excel and OpenDocument spreadsheets, through Calamine."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bot.documents.outline import Outline
from bot.documents.readers.office import OLE, check_package
from bot.documents.readers.tables import titled_table
from bot.errors import UserError

ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the name of a stream


def read(content: bytes, name: str) -> Outline:
    """Reads each sheet as a table. A formula gives the value that was saved with it."""
    if not content.startswith(OLE) or ENCRYPTED in content:
        check_package(content, "XLSX")
    workbook, outline = _opened(content, name), Outline()
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            hidden = "" if sheet.visible == SheetVisibleEnum.Visible else ", hidden"
            outline.move_to(f"Sheet {sheet.name}{hidden}")
            rows = workbook.get_sheet_by_name(sheet.name).to_python()
            outline.add(titled_table([[*map(_shown, row)] for row in rows]))
    return outline


def _opened(content: bytes, name: str) -> CalamineWorkbook:
    with suppress(CalamineError):
        return CalamineWorkbook.from_filelike(BytesIO(content))
    with TemporaryDirectory() as folder:  # only with a file's name does Calamine give the cause
        (path := Path(folder, name)).write_bytes(content)
        try:
            return CalamineWorkbook.from_path(path)
        except PasswordError:
            raise UserError("it is encrypted. Save a copy with no password.") from None


def _shown(value: object) -> str:
    """Excel keeps every number as a float, and shows 15 digits of it."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)

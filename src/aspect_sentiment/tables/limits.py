"""How large a file may be. Each limit is far above real use, and is checked before the memory is taken."""

MAX_CELL_CHARACTERS = 4_000_000  # past the limit of a text, so that the text's own error is the one reported
MAX_ROW_CHARACTERS = 5_000_000
MAX_COLUMNS = 16_384

# A workbook's sheet and a JSON document are held whole.
MAX_SHEET_CELLS = 20_000_000  # the empty ones between the others too
MAX_SPARSE_CELLS = 4_000_000  # where under a twentieth are filled
MAX_SHEET_CHARACTERS = 400_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked
MAX_JSON_CHARACTERS = 128_000_000
MAX_JSON_VALUES = 8_000_000

MAX_PACKING = 250  # real tables shrink to between a third and a fiftieth
ANY_PACKING_BYTES = 32_000_000


def check_packing(source: object, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_PACKING_BYTES, MAX_PACKING * packed):
        raise ValueError(
            f"{source} unpacks to over {MAX_PACKING} times its size, which is the limit. "
            "If it is a real table, save it without compression."
        )

# Data that every driver shares. The assembler writes its value in place of this module.
from typing import Any

TABLE: dict[str, Any]

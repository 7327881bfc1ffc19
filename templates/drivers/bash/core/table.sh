# Data that every driver shares. The assembler writes its value, as JSON in TABLE, in place of this module.

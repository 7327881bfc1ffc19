// Data that every driver shares. The assembler writes its value in place of this module.
export { TABLE } from "../../table.ts";

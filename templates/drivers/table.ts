// The data that every driver carries: the shape of prd.json, and the core's table.

import { TABLE as CORE_TABLE } from "../../helpers/core/table.ts";
import schema from "../prd.schema.json" with { type: "json" };
import { shapeOf } from "./shape.ts";

export const TABLE = { schema: shapeOf(schema), ...CORE_TABLE };
